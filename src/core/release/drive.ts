import { FINALIZER } from '../api/keys.js';
import { ROLLOUTS } from '../api/rollout.js';
import type { Position } from '../api/status.js';
import { subStatusOf } from '../api/sub-status.js';
import { DONE, writeOrDone, type Outcome } from '../effects/outcome.js';
import { addFinalizer } from '../objects/metadata.js';
import type { Context } from './context.js';
import { chooseCourse } from './course.js';
import { exitSteps } from './exits.js';
import { cleanUpRelease, cleanUpRollout } from './hook-points.js';
import { finish, hasLeftovers, isAborted, leaveReason, takeExit } from './lifecycle.js';
import { moveTo } from './position.js';
import { setupProblem, specProblem } from './problems.js';
import { frozenWait, runSteps } from './steps.js';
import { watchChecks } from './verdicts.js';

function runExit(context: Context, position: Position): Outcome {
  const { exit } = position;
  if (!exit) return DONE;
  if (exit === 'Success' && context.frozen && context.held) return frozenWait(context);
  const left = context.gate.run(exitSteps(context, position, exit));
  return left.kind === 'done' ? cleanUpRelease(context, position) : left;
}

function release(context: Context): Outcome {
  const course = chooseCourse(context);
  if (course.kind !== 'course') return course;
  const { position, stable } = course;
  const checked = watchChecks(context, position);
  if (checked.kind !== 'done') return checked;

  if (stable && (!position.exit || position.exit === 'Restart')) {
    const cleared = runExit(context, position);
    if (cleared.kind !== 'done') return cleared;
    position.exit = position.stableMayBeShort = undefined;
    const stepped = runSteps(context, position, stable);
    if (stepped.kind !== 'done') return stepped;
    moveTo(context, position, 'Completed');
    takeExit(context, position, 'Success');
  }
  const left = runExit(context, position);
  if (left.kind === 'done') finish(context, position);
  return left;
}

function noteUnheldChange(context: Context): void {
  const { workload, rollout } = context;
  const known = subStatusOf(rollout)?.canaryRevision;
  if (workload.replicas === 0 || workload.pausedByUser || workload.heldBy || !workload.named) return;
  context.unheld =
    known === undefined
      ? workload.outdated
      : known !== workload.revision && known !== workload.publicRevision(workload);
  if (context.unheld)
    context.warn('Unheld', `Revision ${workload.revision} of ${workload.resource} went out without a release`);
}

function idle(context: Context): Outcome {
  const { rollout, workload } = context;
  if (leaveReason(context)) return DONE;
  if (workload.object && !specProblem(context)) {
    const adopted = subStatusOf(rollout) !== undefined;
    const write = (adopted ? undefined : addFinalizer(ROLLOUTS, rollout, FINALIZER)) ?? workload.adopt();
    if (write) return writeOrDone(write);
    noteUnheldChange(context);
  }
  return setupProblem(context, true) ?? DONE;
}

/** Takes the Rollout as far as it can go now. */
export function drive(context: Context): Outcome {
  const staysHeld = leaveReason(context) !== undefined && isAborted(context);
  const busy = context.position !== undefined || (context.held && !staysHeld) || hasLeftovers(context);
  const outcome = busy ? release(context) : idle(context);
  if (outcome.kind !== 'done' || !context.deleting) return outcome;
  // The webhook may have held a change that the cache does not show yet, and nobody would be left to resume it.
  return context.snapshot.readLive.has('workload') ? cleanUpRollout(context) : { kind: 'reread', of: 'workload' };
}
