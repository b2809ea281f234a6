import { Duration, type DateTime } from 'luxon';
import type { Progress, WaitingFor } from '../api/status.js';
import { GRACE_PERIOD, type Wait } from './outcome.js';
import { timestamp } from './time.js';

/** A wait that comes and goes alternates with only a few others, and status must stay small. */
const REMEMBERED_WAITS = 20;

export interface Deadline {
  duration: Duration;
  /** Names the part of the work that is under way. The deadline starts again whenever it changes. */
  scope: string;
}

/** What status says about a wait. */
export interface Explanation {
  waitingFor: WaitingFor;
  progress: Progress;
  /** A whole sentence, for status.message. */
  message: string;
  /** The reason for the Stalled condition, if it is due. */
  stalled: string | undefined;
  overdue: boolean;
  /** The time that is left until the deadline, while that is running. */
  wakeIn: Duration | undefined;
}

interface Stored {
  waitingFor?: WaitingFor;
  progress?: Progress;
}

function keyOf({ reason, resource }: Pick<Wait, 'reason' | 'resource'>): string {
  return `${reason} ${resource}`;
}

/** A status from before `progress` existed tells only of its last wait. */
function storedProgress({ progress, waitingFor }: Stored, scope: string): Progress | undefined {
  if (progress || !waitingFor) return progress?.scope === scope ? progress : undefined;
  const { count = 0, at = waitingFor.since } = waitingFor.progress ?? {};
  const stoppedAt = waitingFor.reason === GRACE_PERIOD ? at : undefined;
  return { scope, at, stoppedAt, best: [{ wait: keyOf(waitingFor), count }] };
}

/** Time spent in planned waits does not count. After a whole deadline without trouble, earlier trouble is forgotten. */
function restartClock(progress: Progress | undefined, deadline: Deadline, wall: DateTime): Progress | undefined {
  if (!progress?.stoppedAt) return progress;
  const stoppedMs = wall.toMillis() - Date.parse(progress.stoppedAt);
  if (stoppedMs >= deadline.duration.toMillis()) return undefined;
  return { ...progress, at: new Date(Date.parse(progress.at) + stoppedMs).toISOString(), stoppedAt: undefined };
}

/** Only a new kind of wait or a new highest count is progress. A pod that is ready now and then gives neither. */
function progressAfter(wait: Wait, stored: Stored, deadline: Deadline, wall: DateTime): Progress {
  const now = timestamp(wall);
  const planned = wait.nature === 'planned';
  const known = storedProgress(stored, deadline.scope);
  const earlier = planned ? known : restartClock(known, deadline, wall);
  const [key, count] = [keyOf(wait), wait.progress ?? 0];
  if (earlier?.best.some((each) => each.wait === key && each.count >= count))
    return planned ? { ...earlier, stoppedAt: earlier.stoppedAt ?? now } : earlier;
  const others = (earlier?.best ?? []).filter((each) => each.wait !== key);
  const best = [...others, { wait: key, count }].slice(-REMEMBERED_WAITS);
  return { scope: deadline.scope, at: now, stoppedAt: planned ? now : undefined, best };
}

function waitingFor(wait: Wait, stored: WaitingFor | undefined, now: string): WaitingFor {
  const { reason, resource, message, progress: count } = wait;
  const until = wait.until && timestamp(wait.until);
  const same = stored && keyOf(stored) === keyOf(wait) && stored.until === until ? stored : undefined;
  const best = same?.progress;
  const progress = count === undefined || (best && best.count >= count) ? best : { count, at: now };
  return { reason, resource, message, since: same?.since ?? now, until, progress };
}

/** Puts a wait into words, and holds it to the deadline. */
export function explain(wait: Wait, stored: Stored, deadline: Deadline, wall: DateTime): Explanation {
  const progress = progressAfter(wait, stored, deadline, wall);
  const clock = progress.stoppedAt ? Date.parse(progress.stoppedAt) : wall.toMillis();
  const leftMs = Date.parse(progress.at) + deadline.duration.toMillis() - clock;
  const planned = wait.nature === 'planned';
  // A grace period that keeps starting again does not end a stall, or the condition would flap with the pod.
  const overdue = leftMs <= 0 && (!planned || wait.reason === GRACE_PERIOD);
  const wakeIn = planned || overdue ? undefined : Duration.fromMillis(leftMs);
  const common = { waitingFor: waitingFor(wait, stored.waitingFor, timestamp(wall)), progress, overdue, wakeIn };
  if (wait.nature === 'fault') return { ...common, stalled: wait.reason, message: wait.message };
  if (!overdue) return { ...common, stalled: undefined, message: `Waiting for ${wait.message}` };
  const advice = wait.advice ? `. ${wait.advice}` : '';
  const message = `No progress for ${deadline.duration.as('seconds')}s, waiting for ${wait.message}${advice}`;
  return { ...common, stalled: 'ProgressDeadlineExceeded', message };
}
