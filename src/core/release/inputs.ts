import { APPROVE, PROMOTE } from '../api/keys.js';
import { stepsHash, stepsOf, strategyOf } from '../api/rollout.js';
import type { Position } from '../api/status.js';
import { subStatusOf } from '../api/sub-status.js';
import type { Context } from './context.js';
import { ENDINGS } from './lifecycle.js';
import { enterStep, moveTo, nextStep } from './position.js';

/** After an edit: the current step if it still asks for the pods already ordered, else the first that does. */
function stepAfterEdit({ rollout, workload }: Context, position: Position): number {
  if (position.replicas === undefined) return 1;
  const ordered = workload.count(position, position.replicas);
  const enough = stepsOf(rollout).map(({ replicas }) => workload.count(position, replicas) >= ordered);
  if (enough[position.step - 1]) return position.step;
  return enough.includes(true) ? enough.indexOf(true) + 1 : enough.length;
}

/** Takes in what users and clients have written since the last decision: edits, jumps and approvals. */
export function readInputs(context: Context, position: Position): void {
  const { rollout } = context;
  const stored = rollout.status?.position;
  // Clients write to the public copy of our position, so only a difference from what we stored is an input.
  const written = stored?.id === position.id && !stored.exit ? subStatusOf(rollout) : undefined;
  const jump = written && stored && written.nextStepIndex !== nextStep(rollout, stored) ? written.nextStepIndex : 0;
  const edited = position.stepsHash !== stepsHash(rollout);
  position.stepsHash = stepsHash(rollout);

  if (jump >= 1 && jump <= stepsOf(rollout).length) {
    context.notice('Jumped', `Jumping from step ${position.step} to step ${jump}`);
    enterStep(context, position, jump);
  } else if (edited) {
    context.notice('StepsEdited', 'The steps were edited');
    enterStep(context, position, stepAfterEdit(context, position));
  } else if (stored?.state === 'StepPaused' && written?.currentStepState === 'StepReady') {
    approve(context, position);
  }
}

export function approve(context: Context, position: Position): void {
  context.notice('Approved', `Step ${position.step} was approved`);
  moveTo(context, position, 'StepReady');
}

export function isApproved(context: Context, position: Position): boolean {
  return context.command(APPROVE) === `${position.revision}/${position.step}`;
}

/** Why the remaining steps are to be skipped, if they are. */
export function reasonToSkip(context: Context, { revision, spared }: Position): string | undefined {
  if (context.command(PROMOTE) === revision) return `the ${PROMOTE} annotation names revision ${revision}`;
  if (spared !== undefined) return undefined;
  const promotions = context.history.filter(({ outcome }) => outcome === ENDINGS.Success.outcome);
  const recent = promotions.slice(0, strategyOf(context.rollout).rollbackWindow ?? 0);
  return recent.some(({ replaces }) => replaces === revision)
    ? `revision ${revision} is within the rollback window`
    : undefined;
}
