import { ABORT } from '../api/keys.js';
import { releaseOf } from '../api/position.js';
import { exitOf, hasBeenAborted } from '../api/release.js';
import type { Rollout } from '../api/rollout.js';
import type { WorkloadObject } from '../api/workload-kinds.js';
import { templateRevision } from '../workloads/template.js';

/** Whether a rollback or an abort is due or under way. A bad revision has traffic until it is seen to. */
export function isReturningToStable(rollout: Rollout, workload: WorkloadObject | undefined): boolean {
  const release = releaseOf(rollout);
  if (release.stage === 'Idle' || hasBeenAborted(release)) return false;
  const reverted = workload !== undefined && templateRevision(workload.spec.template) === release.stableRevision;
  return reverted || exitOf(release) === 'Rollback' || rollout.metadata.annotations?.[ABORT] !== undefined;
}
