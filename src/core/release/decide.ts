import type { Duration } from 'luxon';
import { CHECKPOINT, FINALIZER, STEPS_HASH } from '../api/keys.js';
import { isDetached, ROLLOUTS, stepsHash } from '../api/rollout.js';
import type { RolloutStatus } from '../api/status.js';
import { subStatusOf } from '../api/sub-status.js';
import { wait, type Outcome, type Reread, type StepName, type Wait } from '../effects/outcome.js';
import type { Report } from '../effects/report.js';
import { soonest, type Time } from '../effects/time.js';
import type { Timers } from '../grace/expectations.js';
import { sameJson } from '../objects/json.js';
import { addMetadata, hasFinalizer, removeAnnotation, removeFinalizer } from '../objects/metadata.js';
import { resourceId } from '../objects/names.js';
import type { Write } from '../objects/write.js';
import type { ScriptCall } from '../traffic/scripts.js';
import { dropSpentCommand } from './commands.js';
import { Context } from './context.js';
import { drive } from './drive.js';
import type { ExternalCall } from './external-calls.js';
import { isAborted } from './lifecycle.js';
import { attach, detach } from './migration.js';
import type { Snapshot } from './snapshot.js';
import { statusFor } from './status.js';
import { abortIfDue, assess } from './waiting.js';

/** Effects, to be applied in the order of these fields, stopping at the first that fails. */
export interface Decision {
  kind: 'decision';
  status?: RolloutStatus;
  timers: Timers;
  reports: Report[];
  probes?: ReadonlyMap<string, ExternalCall>;
  write?: { write: Write; step?: StepName };
  wakeIn?: Duration;
}

/** Nothing can be decided until this script has run. */
export interface ScriptRun {
  kind: 'script';
  call: ScriptCall;
}

function isAttaching(context: Context): boolean {
  return !isDetached(context.rollout) && context.annotation(CHECKPOINT) !== undefined && !context.deleting;
}

function advance(context: Context): Outcome {
  if (isDetached(context.rollout)) return detach(context);
  return isAttaching(context) ? attach(context) : drive(context);
}

function noteStepsHash(context: Context): Write | undefined {
  const { rollout } = context;
  const hash = stepsHash(rollout);
  if (!subStatusOf(rollout) || context.deleting || context.annotation(STEPS_HASH) === hash) return undefined;
  return addMetadata(ROLLOUTS, rollout, { annotations: { [STEPS_HASH]: hash } });
}

/** A write that depends on status having been stored, for when the release itself needs none. */
function chore(context: Context, outcome: Outcome): Write | Reread | undefined {
  const { rollout, workload } = context;
  if (isDetached(rollout)) return undefined;
  if (isAttaching(context))
    return outcome.kind === 'done' ? removeAnnotation(ROLLOUTS, rollout, CHECKPOINT) : undefined;
  const gone = context.deleting && outcome.kind === 'done';
  return (
    workload.noteAborted(isAborted(context)) ??
    (gone ? removeFinalizer(ROLLOUTS, rollout, FINALIZER) : (dropSpentCommand(context) ?? noteStepsHash(context)))
  );
}

function failedWrite({ snapshot: { failure } }: Context, next: Decision['write']): Wait | undefined {
  if (!next || failure?.resource !== resourceId(next.write.type, next.write.name.name)) return undefined;
  const { resource, message, refused } = failure;
  const what = `${next.step ? `${next.step.name} to` : 'a'} ${next.write.verb} ${next.step ? '' : 'of '}${resource}`;
  return refused
    ? wait('WriteRefused', resource, `The API server does not allow ${what}: ${message}`, { nature: 'fault' })
    : wait('WriteFailed', resource, `${what}, which failed: ${message}`);
}

function conclude(context: Context, outcome: Exclude<Outcome, Reread>): Decision | Reread {
  const { rollout, grace, reports, wakeUps } = context;
  const extra = outcome.kind === 'write' ? undefined : chore(context, outcome);
  if (extra && !('verb' in extra)) return extra;
  const planned = outcome.kind === 'write' ? outcome : extra && { write: extra };
  const pending = outcome.kind === 'wait' ? outcome : failedWrite(context, planned);
  const waiting = pending && assess(context, pending);
  const abort = abortIfDue(context, waiting);

  const stalledFor = rollout.status?.conditions?.find(
    ({ type, status }) => type === 'Stalled' && status === 'True',
  )?.reason;
  if (waiting?.stalled && waiting.stalled !== stalledFor) context.warn(waiting.stalled, waiting.message);
  const status = statusFor(context, waiting);
  return {
    kind: 'decision',
    status: sameJson(status, rollout.status) ? undefined : status,
    timers: grace.timers,
    reports,
    probes: context.probes,
    write: abort ? { write: abort } : planned,
    wakeIn: soonest(wakeUps),
  };
}

/** What to do about one Rollout. Pure: the same snapshot and time give the same answer. */
export function decide(snapshot: Snapshot, time: Time): Decision | Reread | ScriptRun {
  const context = new Context(snapshot, time);
  // Whoever takes the finalizer off a Rollout that is being deleted is asking for nothing to be torn down.
  if (context.deleting && !hasFinalizer(snapshot.rollout, FINALIZER))
    return { kind: 'decision', timers: new Map(), reports: [] };
  const outcome = advance(context);
  const call = context.routing?.awaitedScript;
  if (call) return { kind: 'script', call };
  if (outcome.kind === 'reread') return outcome;
  if (outcome.kind !== 'write' || outcome.step) return conclude(context, outcome);
  // A write outside the gate, such as the finalizer, must land before status moves on: the draft is dropped.
  if (failedWrite(context, outcome)) return conclude(new Context(snapshot, time), outcome);
  return { kind: 'decision', timers: snapshot.timers, reports: [], write: outcome };
}
