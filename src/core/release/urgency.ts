import { ABORT } from '../api/keys.js';
import type { Rollout } from '../api/rollout.js';
import type { WorkloadObject } from '../api/workload-kinds.js';
import { templateRevision } from '../workloads/template.js';

/** Whether a rollback or an abort is due or under way. A bad revision has traffic until it is seen to. */
export function isReturningToStable({ metadata, status }: Rollout, workload: WorkloadObject | undefined): boolean {
  const position = status?.position;
  if (!position || position.ended) return false;
  const reverted = workload !== undefined && templateRevision(workload.spec.template) === position.replaces;
  return reverted || position.exit === 'Rollback' || metadata.annotations?.[ABORT] !== undefined;
}
