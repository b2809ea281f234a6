import { CHECKPOINT, FINALIZER, STEPS_HASH } from '../api/keys.js';
import { isDetached, ROLLOUTS, stepsHash } from '../api/rollout.js';
import type { RolloutStatus } from '../api/status.js';
import { subStatusOf } from '../api/sub-status.js';
import { stallWarnings } from '../effects/conditions.js';
import type { Outcome, Reread } from '../effects/outcome.js';
import { soonest, type Time } from '../effects/time.js';
import { failureWait } from '../effects/write-failure.js';
import { sameJson } from '../objects/json.js';
import { addMetadata, hasFinalizer, removeAnnotation, removeFinalizer } from '../objects/metadata.js';
import type { Write } from '../objects/write.js';
import { dropSpentCommand } from './commands.js';
import { Context } from './context.js';
import { onlyWrites, withScripts, type Decision } from './decision.js';
import { drive } from './drive.js';
import { isAborted } from './lifecycle.js';
import { attach, detach } from './migration.js';
import type { Snapshot } from './snapshot.js';
import { statusFor } from './status.js';
import { abortIfDue, assess } from './waiting.js';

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

function conclude(context: Context, outcome: Exclude<Outcome, Reread>): Decision<RolloutStatus> {
  const { rollout, grace, reports, wakeUps } = context;
  const extra = outcome.kind === 'write' ? undefined : chore(context, outcome);
  if (extra && !('verb' in extra)) return extra;
  const planned = outcome.kind === 'write' ? outcome : extra && { kind: 'write' as const, writes: [extra] };
  const pending = outcome.kind === 'wait' ? outcome : failureWait(context.snapshot.failure, planned);
  const waiting = pending && assess(context, pending);
  const abort = abortIfDue(context, waiting);

  reports.push(...stallWarnings(rollout.status?.conditions, waiting));
  const status = statusFor(context, waiting);
  return {
    kind: 'effects',
    status: sameJson(status, rollout.status) ? undefined : status,
    timers: grace.timers,
    reports,
    calls: context.probes,
    writes: abort ? { kind: 'write', writes: [abort] } : planned,
    wakeIn: soonest(wakeUps),
  };
}

/** What to do about one Rollout. Pure: the same snapshot and time give the same answer. */
export function decide(snapshot: Snapshot, time: Time): Decision<RolloutStatus> {
  const context = new Context(snapshot, time);
  // Whoever takes the finalizer off a Rollout that is being deleted is asking for nothing to be torn down.
  if (context.deleting && !hasFinalizer(snapshot.rollout, FINALIZER)) return onlyWrites(snapshot, undefined);
  const outcome = advance(context);
  return withScripts(finish(context, outcome), context.routing, snapshot);
}

function finish(context: Context, outcome: Outcome): Decision<RolloutStatus> {
  const { snapshot, time } = context;
  if (outcome.kind === 'reread') return outcome;
  if (outcome.kind !== 'write' || outcome.step) return conclude(context, outcome);
  // A write outside the gate, such as the finalizer, must land before status moves on: the draft is dropped.
  if (failureWait(context.snapshot.failure, outcome)) return conclude(new Context(snapshot, time), outcome);
  return onlyWrites(snapshot, outcome);
}
