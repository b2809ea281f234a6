import { asReleased } from '../api/as-released.js';
import { groupNameOf, ROLLOUTS, type Rollout } from '../api/rollout.js';
import { workloadTypeOf } from '../api/workload-kinds.js';
import { MAX_MEMBERS, type Member } from '../release/group.js';
import type { Cluster } from './ports.js';
import { groupKey } from './relations.js';

/** The rest of a Rollout's group. The commands do not read it: status says what a member waits for. */
export async function readMembers(cluster: Cluster, rollout: Rollout): Promise<Member[]> {
  if (!cluster.has || !groupNameOf(rollout)) return [];
  const { namespace, name } = rollout.metadata;
  const others = cluster
    .find(ROLLOUTS, groupKey(rollout))
    .filter(({ metadata }) => metadata.name !== name)
    .sort((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1))
    .slice(0, MAX_MEMBERS);
  const members: Member[] = [];
  for (const other of others.map(asReleased)) {
    const { workloadRef } = other.spec;
    const type = workloadTypeOf(workloadRef);
    // A member whose workload cannot be read says so itself.
    const watched = type && (await cluster.watch(type).catch(() => undefined)) && type;
    members.push({ rollout: other, workload: watched && cluster.get(watched, { namespace, name: workloadRef.name }) });
  }
  return members;
}
