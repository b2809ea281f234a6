import { asReleased } from '../api/as-released.js';
import { groupNameOf, ROLLOUTS, type Rollout } from '../api/rollout.js';
import { workloadTypeOf } from '../api/workload-kinds.js';
import { byName } from '../objects/object.js';
import { isAboutToFail } from '../release/group/failing.js';
import { MAX_MEMBERS, type Member } from '../release/group/member.js';
import { isAboutToGoOn } from '../release/group/waiting.js';
import type { Cluster } from './ports.js';
import { groupKey } from './relations.js';

/** A member whose workload cannot be read says so itself, so an error here stops nobody else. */
async function readMember(cluster: Cluster, rollout: Rollout, live = false): Promise<Member> {
  const { workloadRef } = rollout.spec;
  const [type, name] = [workloadTypeOf(workloadRef), { namespace: rollout.metadata.namespace, name: workloadRef.name }];
  if (!type || !name.name || !(await cluster.watch(type).catch(() => undefined)))
    return { rollout, workload: undefined };
  if (live) await cluster.refresh(type, name).catch(() => undefined);
  return { rollout, workload: cluster.get(type, name) };
}

/** The rest of a Rollout's group. The commands do not read it: status says what a member waits for. */
export async function readMembers(cluster: Cluster, rollout: Rollout): Promise<Member[]> {
  if (!cluster.has || !groupNameOf(rollout)) return [];
  const others = byName(cluster.find(ROLLOUTS, groupKey(rollout)))
    .filter(({ metadata }) => metadata.name !== rollout.metadata.name)
    .slice(0, MAX_MEMBERS)
    .map(asReleased);
  const read = (live: boolean): Promise<Member[]> => Promise.all(others.map((each) => readMember(cluster, each, live)));
  const cached = await read(false);
  // Neither can be taken back, and both must count a template that is held but not yet in the cache.
  return isAboutToGoOn(rollout, cached) || isAboutToFail(await readMember(cluster, rollout)) ? read(true) : cached;
}
