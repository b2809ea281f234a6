import { ROLLOUT_GROUP } from '../../core/api/keys.js';
import { releaseOf } from '../../core/api/position.js';
import { exitOf } from '../../core/api/release.js';
import { groupNameOf, isDetached, type Rollout } from '../../core/api/rollout.js';
import type { KubeClient } from '../../kube/client.js';
import type { GroupName } from '../common/group-command.js';
import { getRollout, listRollouts } from '../common/rollouts.js';
import { hasAbortAnnotation } from './summary.js';

export interface Group {
  name: string;
  namespace: string;
  /** As they were at one moment, in the order of their names. */
  members: Rollout[];
}

async function labelOf(client: KubeClient, namespace: string, name: string): Promise<string> {
  const group = groupNameOf(await getRollout(client, { namespace, name }));
  if (!group) throw new Error(`Rollout ${name} is in no group: it has no label ${ROLLOUT_GROUP}`);
  return group;
}

export async function readGroup(client: KubeClient, namespace: string, named: GroupName): Promise<Group> {
  const name = 'group' in named ? named.group : await labelOf(client, namespace, named.groupOf);
  const members = await listRollouts(client, namespace, name);
  if (members.length > 0) return { name, namespace, members };
  const advice = 'For the group of a Rollout, put its name before --group';
  throw new Error(`no Rollout in namespace ${namespace} has the label ${ROLLOUT_GROUP}=${name}. ${advice}`);
}

/** The step that a member has yet to pass. It goes by the Rollout alone, since an approver may not read workloads. */
export function stepToPass(rollout: Rollout): number {
  const { metadata, spec, status } = rollout;
  const release = releaseOf(rollout);
  const isOut = spec.disabled || metadata.deletionTimestamp !== undefined || isDetached(rollout);
  if (isOut || release.stage === 'Idle' || hasAbortAnnotation(rollout)) return Infinity;
  if (status?.waitingFor?.reason === 'ScaledDown') return Infinity;
  // With no annotation, an abort has been withdrawn.
  if (release.stage === 'Clearing' || exitOf(release) === 'Abort') return 1;
  if (release.stage !== 'Stepping' || release.passed === 'All') return Infinity;
  return release.step + (release.passed ? 1 : 0);
}

/** The first step that not every member has passed. Infinity if none has a step to pass. */
export function groupStep(members: Rollout[]): number {
  return Math.min(...members.map(stepToPass));
}
