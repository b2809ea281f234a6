import { DateTime } from 'luxon';
import type { Hook, HookStatus } from '../../api/hooks.js';
import { isFromPolicy } from '../../api/rollout.js';
import { wait, type Wait } from '../../effects/outcome.js';
import { warning, type Report } from '../../effects/report.js';
import { timestamp } from '../../effects/time.js';
import { JOBS } from '../../objects/kinds.js';
import { resourceId } from '../../objects/object.js';
import type { HookCall } from '../external-calls.js';
import type { Facts } from '../facts.js';
import { merge, type Result, type Situation } from '../task.js';
import { attempt, type Attempt } from './attempt.js';
import { withoutJob } from './jobs.js';
import { payloadFor, subjectName, type Subject } from './payload.js';
import { deadlineOf, deadlineSecondsOf, isPastLimit, totalFailures, withResult } from './results.js';

// One call of one hook: its attempts, from the first to the one that ends it.

export const HOOK_WAIT = 'Hook';

export function hookResource(name: string): string {
  return `Hook/${name}`;
}

/** A call that was cut short gets a new attempt, and so does one whose failureLimit has been raised. */
function resumed(hook: Hook, stored: HookStatus, now: string): HookStatus {
  const interrupted = stored.state === 'Abandoned' || (stored.state === 'Failed' && !isPastLimit(hook, stored));
  return interrupted && hook.when !== 'Cleanup' ? { ...stored, state: 'Calling', since: now } : stored;
}

function begun({ facts, records }: Situation, { hook, payload }: HookCall, { id, step, round }: Subject): HookStatus {
  const { name } = hook;
  const { idempotencyKey: key } = payload;
  const [stored, since] = [records.hooks.get(name), timestamp(facts.time.wall)];
  if (stored?.key === key) return { ...resumed(hook, stored, since), release: id };
  const earlier = stored?.release === id && hook.when !== 'Cleanup' ? stored : undefined;
  return {
    name,
    key,
    state: 'Calling',
    since,
    failures: 0,
    release: id,
    step,
    round,
    earlierFailures: (earlier && totalFailures(earlier)) || undefined,
    // A hook that fails round after round in the same way is told of once.
    error: round ? earlier?.error : undefined,
    job: stored && withoutJob(stored).job,
  };
}

function awaitAnswer({ when, name }: Hook, { job, error }: HookStatus): Wait {
  const running = job?.state === 'Active' ? ` (${resourceId(JOBS, job.name)})` : '';
  const message = `${when} hook ${name}${running}${error ? `, which failed: ${error}` : ''}`;
  return wait(HOOK_WAIT, hookResource(name), message, { advice: 'Fix it, or remove it from the spec' });
}

/** An obstacle ends a Cleanup hook at its deadline, as a failure does. Nobody waits for a DuringStep hook, so it warns. */
function withObstacle({ time: { wall } }: Facts, hook: Hook, tried: Attempt): Attempt {
  const { status, obstacle } = tried;
  if (!obstacle) return tried;
  const error = obstacle.nature === 'fault' ? obstacle.message : `it waits for ${obstacle.message}`;
  const deadline = deadlineOf(hook, status);
  if (deadline && deadline <= wall) return { status: withoutJob({ ...status, state: 'Abandoned', error }) };
  if (deadline) return { ...tried, wakeUps: [deadline.diff(wall)] };
  if (hook.when !== 'DuringStep' || obstacle.nature !== 'fault' || status.error === error) return tried;
  const reports = [warning('HookFailed', `${hook.when} hook ${hook.name} cannot run: ${error}`)];
  return { ...tried, status: { ...status, error }, reports };
}

function attemptWhenDue(facts: Facts, call: HookCall, status: HookStatus): Attempt {
  if (status.state !== 'Calling') return { status };
  const left = status.retryAt ? DateTime.fromISO(status.retryAt).diff(facts.time.wall) : undefined;
  // A clock that was set back must not keep the retry that has begun from being created.
  if (left && left.toMillis() > 0 && status.job?.state !== 'Active') return { status, wakeUps: [left] };
  return withObstacle(facts, call.hook, attempt(facts, call, status));
}

function gaveUp(facts: Facts, { hook, payload }: HookCall, { error = '' }: HookStatus): Report {
  const message = `Gave up on Cleanup hook ${hook.name} after ${deadlineSecondsOf(hook)}s (${error}). What it releases for ${subjectName(facts, payload)} may have leaked`;
  return { kind: 'warning', reason: 'CleanupAbandoned', message, hook: hook.name };
}

/** Success is stored only after the answer, so a crash can repeat a request but never skip one. */
export function callHook(hook: Hook, subject: Subject, situation: Situation): Result {
  const { facts, records } = situation;
  const fromPolicy = isFromPolicy(facts.rollout, hook);
  const call: HookCall = { kind: 'hook', hook, fromPolicy, payload: payloadFor(facts, hook, subject) };
  const before = begun(situation, call, subject);
  const { status: answered, ...results } = withResult(facts, hook, before);
  if (results.outcome) return results;
  const { status, obstacle, ...requests } = attemptWhenDue(facts, call, answered);
  const ended = before.state === 'Calling' && status.state !== 'Calling';
  const isOpen = status.state === 'Calling' || status.state === 'Failed';
  return merge(merge(results, requests), {
    records: {
      hooks: new Map(records.hooks).set(hook.name, ended && facts.deleting ? { ...status, final: true } : status),
    },
    reports: ended && status.state === 'Abandoned' ? [gaveUp(facts, call, status)] : [],
    outcome: requests.outcome ?? obstacle ?? (isOpen ? awaitAnswer(hook, status) : undefined),
  });
}
