import { ABORT, BYPASS } from '../api/keys.js';
import { isDetached, stepsOf } from '../api/rollout.js';
import type { RolloutStatus } from '../api/status.js';
import { asSubStatus, subStatusOf } from '../api/sub-status.js';
import { canaryStatusFor } from './canary-status.js';
import { conditionsFor } from './conditions.js';
import type { Context } from './context.js';
import { hookStatuses } from './hooks.js';
import { leaveReason } from './lifecycle.js';
import { specProblem } from './problems.js';
import type { Waiting } from './waiting.js';

function isAdopted(context: Context): boolean {
  const { workload, rollout, finished } = context;
  if (!workload.object) return false;
  if (finished ?? subStatusOf(rollout)) return true;
  return !leaveReason(context) && !isDetached(rollout) && !specProblem(context) && !context.snapshot.failure;
}

function phaseOf(context: Context): string {
  const { position, rollout } = context;
  if (context.deleting) return 'Terminating';
  if (rollout.spec.disabled) return position ? 'Disabling' : 'Disabled';
  if (position) return position.ended && position.exit === 'Abort' ? 'Degraded' : 'Progressing';
  return isAdopted(context) ? 'Healthy' : 'Initial';
}

function restingMessage(context: Context): string {
  const { position, history, workload } = context;
  if (position?.ended) {
    const cause = position.abortCause ? ` (${position.abortCause})` : '';
    if (!workload.canRetreat(position))
      return `Revision ${position.revision} was aborted${cause}, and its pods cannot be put back. Revert the template of ${workload.resource}`;
    return `Revision ${position.revision} was aborted${cause}. Change the template, or remove the ${ABORT} annotation to retry`;
  }
  const leaving = leaveReason(context);
  if (leaving && context.held) return `${workload.resource} stays held on an aborted revision`;
  if (leaving === 'Bypassed') return `${workload.resource} has the ${BYPASS} annotation, so its changes are not held`;
  if (leaving) return `${workload.resource} is left to Kubernetes`;
  return history[0] ? `Last release: revision ${history[0].revision}, ${history[0].outcome}` : 'No release yet';
}

function messageFor(context: Context, waiting: Waiting | undefined): string {
  const { position, rollout, gate } = context;
  if (!position || (position.ended && position.exit === 'Abort')) return waiting?.message ?? restingMessage(context);
  const where = position.exit ?? `Step ${position.step} of ${stepsOf(rollout).length}`;
  return `${where}: ${waiting?.message ?? gate.stoppedAt ?? 'going on'}`;
}

function unlessEmpty<T>(list: T[]): T[] | undefined {
  return list.length > 0 ? list : undefined;
}

export function statusFor(context: Context, waiting: Waiting | undefined): RolloutStatus {
  const { rollout, position, routing } = context;
  const phase = phaseOf(context);
  const message = messageFor(context, waiting);
  const canaryStatus = (position ?? isAdopted(context)) ? canaryStatusFor(context, message) : undefined;
  return {
    observedGeneration: rollout.metadata.generation,
    phase,
    message,
    currentStepIndex: canaryStatus?.currentStepIndex ?? 0,
    currentStepState: canaryStatus?.currentStepState ?? '',
    conditions: conditionsFor(context, phase, message, waiting),
    ...asSubStatus(rollout, canaryStatus),
    canaryWeight: routing?.canaryWeight,
    waitingFor: waiting?.waitingFor,
    progress: position && (waiting?.progress ?? rollout.status?.progress),
    graceExpectations: unlessEmpty(context.grace.entries),
    analysis: context.analysis,
    hooks: unlessEmpty(hookStatuses(context)),
    history: unlessEmpty(context.history),
    position,
  };
}
