import { FINALIZER } from '../../api/keys.js';
import { ROLLOUTS, subStatusOf } from '../../api/rollout.js';
import { writeOrDone } from '../../effects/outcome.js';
import { warning } from '../../effects/report.js';
import { addFinalizer } from '../../objects/metadata.js';
import type { Facts } from '../facts.js';
import { setupProblem } from '../problems.js';
import type { Result } from '../task.js';

/** Whether the workload has a revision that status does not know, which means that it went out with no release. */
function wentOutUnheld({ workload, rollout }: Facts): boolean {
  if (workload.replicas === 0 || workload.pausedByUser || workload.heldBy || !workload.named) return false;
  const known = subStatusOf(rollout)?.canaryRevision;
  if (known === undefined) return workload.outdated;
  return known !== workload.revision && known !== workload.publicRevision(workload);
}

/** Between releases: adopts the workload, and tells early of whatever would stop the next release. */
export function idle(facts: Facts): Result {
  const { rollout, workload } = facts;
  if (facts.leaving) return {};
  if (!workload.object || facts.invalid) return { outcome: setupProblem(facts, true) };
  // Only on adoption, because a finalizer that someone has taken off stays off.
  const finalizer = subStatusOf(rollout) ? undefined : addFinalizer(ROLLOUTS, rollout, FINALIZER);
  const write = finalizer ?? workload.adopt();
  if (write) return { outcome: writeOrDone(write) };
  const message = `Revision ${workload.revision} of ${workload.resource} went out without a release`;
  return { outcome: setupProblem(facts, true), reports: wentOutUnheld(facts) ? [warning('Unheld', message)] : [] };
}
