import { DateTime, type Duration } from 'luxon';
import type { Hook, HookStatus } from '../../api/hooks.js';
import type { Reread } from '../../effects/outcome.js';
import { notice, warning, type Report } from '../../effects/report.js';
import { timestamp } from '../../effects/time.js';
import { JOBS } from '../../objects/kinds.js';
import { resourceId } from '../../objects/object.js';
import { isLive } from '../../objects/pods.js';
import { cutAt } from '../../objects/text.js';
import type { Facts } from '../facts.js';
import { activeJob, liveRead, withoutJob } from './jobs.js';

// What the end of an attempt does to a hook's status.

const CLEANUP_DEADLINE_SECONDS = 300;
const LONGEST_BACKOFF_SECONDS = 30;
const MAX_CAUSE_LENGTH = 200;

/** A hook's next status, and what follows from the change. */
export interface Update {
  status: HookStatus;
  reports?: Report[];
  wakeUps?: Duration[];
  outcome?: Reread;
}

export function attemptId({ key, since, failures }: HookStatus): string {
  return `${key}/${since}/${failures}`;
}

export function totalFailures({ earlierFailures = 0, failures, unsent = 0 }: HookStatus): number {
  return earlierFailures + failures - unsent;
}

export function isPastLimit({ failureLimit = Infinity }: Hook, status: HookStatus): boolean {
  return totalFailures(status) > failureLimit;
}

export function deadlineSecondsOf(hook: Hook): number {
  return hook.deadlineSeconds ?? CLEANUP_DEADLINE_SECONDS;
}

export function deadlineOf(hook: Hook, { since }: HookStatus): DateTime | undefined {
  return hook.when === 'Cleanup' ? DateTime.fromISO(since).plus({ seconds: deadlineSecondsOf(hook) }) : undefined;
}

function succeeded({ when, name }: Hook, status: HookStatus): Update {
  const isNews = (status.round ?? 1) === 1 || status.error !== undefined;
  return {
    status: withoutJob({ ...status, state: 'Succeeded', error: undefined, retryAt: undefined }),
    reports: isNews ? [notice('HookSucceeded', `${when} hook ${name} succeeded`)] : [],
  };
}

/** A Cleanup hook is given up only on a failure past its deadline, so neither downtime nor a clock jump skips it. */
function failed({ time: { wall } }: Facts, hook: Hook, before: HookStatus, error: string): Update {
  const status = { ...before, failures: before.failures + 1, error, retryAt: undefined };
  const deadline = deadlineOf(hook, status);
  if (deadline && deadline <= wall) return { status: withoutJob({ ...status, state: 'Abandoned' }) };
  const reports =
    error === before.error ? [] : [warning('HookFailed', `${hook.when} hook ${hook.name} failed: ${error}`)];
  if (hook.when === 'DuringStep' || (!deadline && isPastLimit(hook, status)))
    return { status: { ...status, state: 'Failed' }, reports };
  const retry = wall.plus({ seconds: Math.min(2 ** before.failures, LONGEST_BACKOFF_SECONDS) });
  return { status: { ...status, retryAt: timestamp(deadline && deadline < retry ? deadline : retry) }, reports };
}

function jobEnded(facts: Facts, hook: Hook, status: HookStatus, cause?: string): Update {
  const message = `${resourceId(JOBS, status.job?.name ?? '')} ${cause ?? 'succeeded'}`;
  const { reports = [], ...update } = cause ? failed(facts, hook, status, message) : succeeded(hook, status);
  return { ...update, reports: [{ kind: 'job', when: hook.when, failed: Boolean(cause), message }, ...reports] };
}

/** A Job that Kubernetes never starts has no deadline of its own, and a Cleanup hook must end. */
function whileRunning(facts: Facts, hook: Hook, status: HookStatus): Update {
  if (hook.when !== 'Cleanup') return { status };
  const seconds = hook.timeoutSeconds ?? deadlineSecondsOf(hook);
  const left = DateTime.fromISO(status.job?.since ?? status.since)
    .plus({ seconds })
    .diff(facts.time.wall);
  if (left.toMillis() > 0) return { status, wakeUps: [left] };
  return jobEnded(facts, hook, withoutJob(status), `did not end within ${seconds}s`);
}

function withJobResult(facts: Facts, hook: Hook, status: HookStatus): Update {
  const [record, job] = [status.job, activeJob(facts, status)];
  if (record?.state !== 'Active' || facts.snapshot.hooks.unreadable || !(job ?? record.uid)) return { status };
  const isTrue = (...types: string[]): Partial<Record<'reason' | 'message', string>> | undefined =>
    job?.status?.conditions?.find((each) => types.includes(each.type) && each.status === 'True');
  if (isTrue('Complete')) return jobEnded(facts, hook, status);
  if (!job || !isLive(job)) {
    const outcome = liveRead(facts);
    return outcome ? { status, outcome } : jobEnded(facts, hook, withoutJob(status), 'was deleted before it ended');
  }
  const seen = { ...record, uid: job.metadata.uid, since: record.since ?? timestamp(facts.time.wall) };
  // The first comes as soon as the failure is certain, and the second once the pods have stopped.
  const failure = isTrue('FailureTarget', 'Failed');
  if (!failure) return whileRunning(facts, hook, { ...status, job: seen });
  const cause = cutAt(MAX_CAUSE_LENGTH, [failure.reason, failure.message].filter(Boolean).join(': '));
  return jobEnded(facts, hook, { ...status, job: { ...seen, state: 'Failed' } }, `ended with ${cause}`);
}

/** Takes in the end of the attempt that is under way, if it has ended. */
export function withResult(facts: Facts, hook: Hook, status: HookStatus): Update {
  if (status.state !== 'Calling') return { status };
  if (hook.job) return withJobResult(facts, hook, status);
  const answer = facts.snapshot.answers.get(attemptId(status));
  if (answer?.kind !== 'hook') return { status };
  if (answer.error === undefined) return succeeded(hook, status);
  return failed(facts, hook, answer.unsent ? { ...status, unsent: (status.unsent ?? 0) + 1 } : status, answer.error);
}
