import { analysisAt } from '../analysis/checks.js';
import { planFor } from '../analysis/plan.js';
import type { CheckStatus } from '../api/analysis.js';
import type { Position } from '../api/status.js';
import { DONE, wait, type Outcome } from '../effects/outcome.js';
import type { Context } from './context.js';
import { measure, startMeasuring } from './measuring.js';
import { moveTo } from './position.js';
import { specProblem } from './problems.js';

export const ANALYSIS = 'Analysis';

function isMeasured({ analysis }: Context, { id, exit }: Position): boolean {
  return analysis?.release === id && (exit === undefined || exit === 'Success');
}

/** Which check has failed the running release, and by how much. */
export function failedCheck(context: Context): string | undefined {
  const { position, analysis } = context;
  const failed =
    position && isMeasured(context, position) && analysis?.checks.find((each) => each.verdict === 'Failed');
  return failed ? `check ${failed.name} failed: ${failed.message}` : undefined;
}

/** Keeps the checks running. Not done means that one has failed, and that the release must go no further. */
export function watchChecks(context: Context, position: Position): Outcome {
  if (context.analysis?.release !== position.id) context.analysis = undefined;
  if (context.analysis && isMeasured(context, position) && !failedCheck(context) && !specProblem(context))
    measure(context, position, context.analysis);
  const failure = context.held && failedCheck(context);
  return failure ? wait(ANALYSIS, context.resource, `the abort, since ${failure}`, { nature: 'planned' }) : DONE;
}

/** A count that grows for as long as the checks get closer to passing. */
function progressOf(context: Context, position: Position, statuses: CheckStatus[]): number {
  const { checks } = planFor(context.rollout, position.step, context.snapshot.presets);
  const shares = checks.map((check, index) => {
    const { passes = 0, canary } = statuses[index] ?? {};
    const counted = check.kind === 'comparison' ? (canary?.requests ?? 0) / check.minRequests : 0;
    return Math.min(1, Math.max(passes / check.minPasses, counted));
  });
  return Math.round(1e6 * shares.reduce((sum, share) => sum + share, 0));
}

/** For a step whose traffic is in place. Done means that every check has passed. */
export function passChecks(context: Context, position: Position): Outcome {
  const arriving = position.state === 'StepTrafficRouting';
  // A frozen release may have come no further than the step before, whose checks then go on.
  if (position.state === 'BeforeStepUpgrade' || position.state === 'StepUpgrade') return DONE;
  if (analysisAt(context.rollout, position.step).checks.length === 0) {
    context.analysis = undefined;
    return DONE;
  }
  if (arriving) moveTo(context, position, 'StepMetricsAnalysis');
  if (arriving || !context.analysis) {
    startMeasuring(context, position);
    watchChecks(context, position);
  }
  if (position.state !== 'StepMetricsAnalysis') return DONE;
  const checks = context.analysis?.checks ?? [];
  const pending = checks.filter(({ verdict }) => verdict === 'Pending');
  const message = pending.map(({ name, message }) => `check ${name}: ${message}`).join('; and for ');
  if (pending.length === 0) return DONE;
  return wait(ANALYSIS, context.resource, message, { progress: progressOf(context, position, checks) });
}
