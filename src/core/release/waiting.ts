import { DateTime } from 'luxon';
import { ABORT } from '../api/keys.js';
import { progressDeadline, ROLLOUTS, strategyOf } from '../api/rollout.js';
import type { WaitingFor } from '../api/status.js';
import type { Wait } from '../effects/outcome.js';
import { timestamp } from '../effects/time.js';
import { addMetadata } from '../objects/metadata.js';
import type { Write } from '../objects/write.js';
import type { Context } from './context.js';
import { ANALYSIS, failedCheck } from './verdicts.js';

export interface Waiting {
  waitingFor: WaitingFor;
  /** A whole sentence, for status.message. */
  message: string;
  /** The reason for the Stalled condition, if it is due. */
  stalled: string | undefined;
  overdue: boolean;
}

function record({ rollout, time }: Context, { reason, resource, message, until, progress: count }: Wait): WaitingFor {
  const now = timestamp(time.wall);
  const stored = rollout.status?.waitingFor;
  const end = until && timestamp(until);
  const same = stored?.reason === reason && stored.resource === resource && stored.until === end ? stored : undefined;
  const best = same?.progress;
  const progress = count === undefined || (best && best.count >= count) ? best : { count, at: now };
  return { reason, resource, message, since: same?.since ?? now, until: end, progress };
}

/** Explains a wait, and holds it to the progress deadline. */
export function assess(context: Context, wait: Wait): Waiting {
  const waitingFor = record(context, wait);
  const deadline = progressDeadline(context.rollout);
  const counts = context.position !== undefined && wait.nature !== 'planned';
  const left = DateTime.fromISO(waitingFor.progress?.at ?? waitingFor.since)
    .plus(deadline)
    .diff(context.time.wall);
  const overdue = counts && left.toMillis() <= 0;
  if (counts && !overdue) context.wakeUps.push(left);

  const failure = context.held ? undefined : failedCheck(context);
  if (failure && !overdue) {
    const message = `Too late to abort, but ${failure}. Waiting for ${wait.message}`;
    return { waitingFor, overdue, stalled: 'CheckFailed', message };
  }
  if (wait.nature === 'fault') return { waitingFor, overdue, stalled: wait.reason, message: wait.message };
  if (!overdue) return { waitingFor, overdue, stalled: undefined, message: `Waiting for ${wait.message}` };
  const message = `No progress for ${deadline.as('seconds')}s, waiting for ${wait.message}${wait.advice ? `. ${wait.advice}` : ''}`;
  return { waitingFor, overdue, stalled: 'ProgressDeadlineExceeded', message };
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
