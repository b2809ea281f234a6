import { DateTime } from 'luxon';
import type { Hook, HookStatus } from '../api/hooks.js';
import { strategyOf } from '../api/rollout.js';
import { DONE, wait, type Outcome } from '../effects/outcome.js';
import { timestamp } from '../effects/time.js';
import { digest } from '../objects/json.js';
import type { Context } from './context.js';
import type { HookPayload } from './external-calls.js';

const CLEANUP_DEADLINE_SECONDS = 300;
const LONGEST_BACKOFF_SECONDS = 30;

/** What a hook is called about. It is called once for each `id` and `step`. */
export interface Occasion extends Pick<HookPayload, 'revision' | 'step' | 'outcome'> {
  id: string;
}

export function hooksAt({ rollout }: Context, when: Hook['when']): Hook[] {
  return (strategyOf(rollout).hooks ?? []).filter((hook) => hook.when === when);
}

function payloadFor({ rollout, workload }: Context, { name, when }: Hook, { id, ...about }: Occasion): HookPayload {
  const { namespace = '' } = rollout.metadata;
  return {
    version: 1,
    hook: name,
    when,
    namespace,
    rollout: rollout.metadata.name,
    workload: workload.resource,
    ...about,
    idempotencyKey: digest([namespace, id, name, when, about.step], 32),
  };
}

/** A Cleanup hook is given up only on a failure past its deadline, so neither downtime nor a clock jump skips it. */
function afterFailure(
  context: Context,
  hook: Hook,
  payload: HookPayload,
  status: HookStatus,
  error: string,
): HookStatus {
  const { wall } = context.time;
  const failed = { ...status, failures: status.failures + 1, error, retryAt: undefined };
  const seconds = hook.deadlineSeconds ?? CLEANUP_DEADLINE_SECONDS;
  const deadline = hook.when === 'Cleanup' ? DateTime.fromISO(status.since).plus({ seconds }) : undefined;
  if (deadline && deadline <= wall) {
    const subject = payload.revision ? `revision ${payload.revision}` : context.resource;
    const message = `Gave up on Cleanup hook ${hook.name} after ${seconds}s (${error}). What it releases for ${subject} may have leaked`;
    context.reports.push({ kind: 'warning', reason: 'CleanupAbandoned', message, hook: hook.name });
    return { ...failed, state: 'Abandoned' };
  }
  if (error !== status.error) context.warn('HookFailed', `${hook.when} hook ${hook.name} failed: ${error}`);
  const retry = wall.plus({ seconds: Math.min(2 ** status.failures, LONGEST_BACKOFF_SECONDS) });
  return { ...failed, retryAt: timestamp(deadline && deadline < retry ? deadline : retry) };
}

function attemptId({ key, failures }: HookStatus): string {
  return `${key}/${failures}`;
}

function takeAnswer(context: Context, hook: Hook, payload: HookPayload, status: HookStatus): HookStatus {
  const answer = context.snapshot.answers.get(attemptId(status));
  if (status.state !== 'Calling' || answer?.kind !== 'hook') return status;
  if (answer.error === undefined) context.notice('HookSucceeded', `${hook.when} hook ${hook.name} succeeded`);
  const next: HookStatus =
    answer.error === undefined
      ? { ...status, state: 'Succeeded', error: undefined, retryAt: undefined }
      : afterFailure(context, hook, payload, status, answer.error);
  return next.state !== 'Calling' && context.deleting ? { ...next, final: true } : next;
}

function call(context: Context, hook: Hook, occasion: Occasion): Outcome {
  const { time, hooks } = context;
  const payload = payloadFor(context, hook, occasion);
  const { hook: name, idempotencyKey: key } = payload;
  const stored = hooks.get(name);
  const begun: HookStatus =
    stored?.key === key ? stored : { name, key, state: 'Calling', since: timestamp(time.wall), failures: 0 };
  const status = takeAnswer(context, hook, payload, begun);
  hooks.set(name, status);
  if (status.state !== 'Calling') return DONE;

  const left = status.retryAt ? DateTime.fromISO(status.retryAt).diff(time.wall) : undefined;
  if (left && left.toMillis() > 0) context.wakeUps.push(left);
  else context.probes.set(attemptId(status), { kind: 'hook', hook, payload });
  const message = `${hook.when} hook ${name}${status.error ? `, which failed: ${status.error}` : ''}`;
  return wait('Hook', `Hook/${name}`, message, { advice: 'Fix it, or remove it from the spec' });
}

/** Calls hooks in order. Success is stored only after the answer, so a crash can repeat a call but never skip one. */
export function callHooks(context: Context, hooks: Hook[], occasion: Occasion): Outcome {
  for (const hook of hooks) {
    const outcome = call(context, hook, occasion);
    if (outcome.kind !== 'done') return outcome;
  }
  return DONE;
}

/** The latest call of each hook that the spec still has. */
export function hookStatuses({ rollout, hooks }: Context): HookStatus[] {
  return (strategyOf(rollout).hooks ?? []).flatMap(({ name }) => hooks.get(name) ?? []);
}
