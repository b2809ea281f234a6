import { ABORT } from '../api/keys.js';
import { progressDeadline, ROLLOUTS, strategyOf } from '../api/rollout.js';
import type { Wait } from '../effects/outcome.js';
import { explain, type Explanation } from '../effects/waiting.js';
import { addMetadata } from '../objects/metadata.js';
import type { Write } from '../objects/write.js';
import type { Context } from './context.js';
import { ANALYSIS, failedCheck } from './verdicts.js';

export type Waiting = Explanation;

/** Explains a wait, and holds it to the progress deadline. */
export function assess(context: Context, wait: Wait): Waiting {
  const { position, rollout, time } = context;
  const scope = position && [position.id, position.exit, position.step, position.state].join('/');
  const deadline = scope === undefined ? undefined : { duration: progressDeadline(rollout), scope };
  const explanation = explain(wait, rollout.status ?? {}, deadline, time.wall);
  if (explanation.wakeIn) context.wakeUps.push(explanation.wakeIn);
  const failure = context.held ? undefined : failedCheck(context);
  if (!failure || explanation.overdue) return explanation;
  return {
    ...explanation,
    stalled: 'CheckFailed',
    message: `Too late to abort, but ${failure}. Waiting for ${wait.message}`,
  };
}

function overdueCause({ rollout, frozen }: Context, waiting: Waiting | undefined): string | undefined {
  // Missing data or an outage of Prometheus says nothing about the revision.
  const counts = waiting?.overdue && waiting.waitingFor.reason !== ANALYSIS;
  return counts && strategyOf(rollout).abortOnDeadline && !frozen ? waiting.message : undefined;
}

/** Aborts as a user would, so that the abort survives the loss of status and is retried in the same way. */
export function abortIfDue(context: Context, waiting: Waiting | undefined): Write | undefined {
  const { position, rollout } = context;
  const cause = failedCheck(context) ?? overdueCause(context, waiting);
  if (!cause || !context.held) return undefined;
  if (!position || (position.exit && position.exit !== 'Success')) return undefined;
  position.abortCause = cause;
  return addMetadata(ROLLOUTS, rollout, { annotations: { [ABORT]: context.workload.publicRevision(position) } });
}
