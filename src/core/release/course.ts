import { ABORT, FINALIZER, ROLLBACK_IN_BATCH } from '../api/keys.js';
import { ROLLOUTS } from '../api/rollout.js';
import type { ExitReason, Position } from '../api/status.js';
import type { Outcome, Reread, Wait } from '../effects/outcome.js';
import { addFinalizer } from '../objects/metadata.js';
import { CanaryDeployment } from '../workloads/canary-deployment.js';
import { StatefulSet } from '../workloads/stateful-set.js';
import type { Stable } from '../workloads/workload.js';
import type { Context } from './context.js';
import { begin, isAborted, leaveReason, takeExit } from './lifecycle.js';

/** The release to carry on with. Its `exit` is set if it is not to run its steps. */
export interface Course {
  kind: 'course';
  position: Position;
  stable?: Stable | Wait;
}

function templateChanged({ workload }: Context, position: Position): boolean {
  return workload.revision !== (position.revertedTo ?? position.revision);
}

function exitWithoutHold(context: Context, position: Position): ExitReason {
  if (!context.workload.object) return 'WorkloadDeleted';
  const { exit } = position;
  if (exit === 'Leftovers' || exit === 'Unheld') return exit;
  if (!exit || !context.resumed || templateChanged(context, position)) return 'Unheld';
  return leaveReason(context) ?? exit;
}

function needsRestart(context: Context, position: Position): boolean {
  const { workload } = context;
  const { exit } = position;
  if (templateChanged(context, position))
    return !context.frozen || exit !== undefined || context.command(ABORT) === position.revision;
  if (isAborted(context)) return false;
  // The reason for leaving has gone: an abort was withdrawn, say, or the Rollout enabled again.
  if (exit) return exit !== 'Success' && exit !== 'Restart';
  return workload instanceof CanaryDeployment && workload.runsOtherRelease(position);
}

function findStable(context: Context, current: Position | undefined): Stable | Wait | Reread {
  const { workload, routing } = context;
  // Once the workload has been resumed, its pods may be anywhere between two revisions.
  const moved =
    current?.exit === 'Unheld' || (current?.exit === 'Success' && context.resumed && templateChanged(context, current));
  const { stableRevision, replaces } = (moved ? undefined : current) ?? {};
  const sameRelease = current && (!templateChanged(context, current) || workload.revision === replaces);
  // A step that has replaced every pod does not thereby make its revision the stable one.
  if (sameRelease && stableRevision && replaces && workload.style.style === 'partition') {
    return { kind: 'stable', revision: stableRevision, templateRevision: replaces };
  }
  return workload.stable(routing?.pinnedTo ?? workload.notedStable ?? stableRevision);
}

/** Turns a revert into a release of the old revision over the pods that have left it, if the Rollout asks for that. */
function rollBackInBatches(context: Context, current: Position | undefined): Position | undefined {
  const { workload, routing } = context;
  const wanted =
    context.annotation(ROLLBACK_IN_BATCH) === 'true' &&
    workload instanceof StatefulSet &&
    workload.style.style === 'partition';
  if (!wanted || routing || !current?.podHash || current.exit === 'Rollback' || workload.newPods(current).length === 0)
    return undefined;
  current.exit = 'Rollback';
  const spared = Math.max(0, workload.replicas - workload.newPods(current).length);
  return Object.assign(begin(context), {
    spared,
    podHash: current.stableRevision,
    stableRevision: current.podHash,
    replaces: current.revision,
  });
}

function handBackCourse(context: Context, current: Position | undefined, exit: ExitReason): Course {
  const position = current && !templateChanged(context, current) && !current.ended ? current : begin(context);
  takeExit(context, position, exit);
  return { kind: 'course', position };
}

function courseWithHold(context: Context, current: Position | undefined): Course | Outcome {
  const { workload } = context;
  const aborted = isAborted(context);
  const leaving = leaveReason(context) ?? (workload.replicas === 0 ? 'ScaledToZero' : undefined);
  if (leaving && !aborted) return handBackCourse(context, current, leaving);

  const stable = findStable(context, current);
  // Until the workload's controller has seen a new template, it is open whether that is a revert.
  const premature = stable.kind === 'wait' && stable.nature !== 'fault' && current && templateChanged(context, current);
  if (stable.kind === 'reread' || premature) return stable;
  const reverted = stable.kind === 'stable' && stable.templateRevision === workload.revision;
  const inBatches = reverted ? rollBackInBatches(context, current) : undefined;
  if (inBatches) return { kind: 'course', position: inBatches, stable };

  const position = current && (reverted || !needsRestart(context, current)) ? current : begin(context);
  if (stable.kind === 'stable')
    Object.assign(position, { stableRevision: stable.revision, replaces: stable.templateRevision });
  if (reverted) position.revertedTo = workload.revision;
  if (reverted || aborted) takeExit(context, position, reverted ? 'Rollback' : 'Abort');
  return { kind: 'course', position, stable };
}

/** Works out from the facts alone which release is running and whether it is on its way out. */
export function chooseCourse(context: Context): Course | Outcome {
  const { position: current, workload } = context;
  if (!context.held) {
    const position = current ?? begin(context);
    takeExit(context, position, current ? exitWithoutHold(context, position) : 'Leftovers');
    return { kind: 'course', position };
  }
  const course = courseWithHold(context, current);
  const { position } = context;
  // In canary style the hash is that of whichever canary runs, so it is this release's only once that has ordered pods.
  const named =
    position?.revision === workload.revision && (workload.style.style !== 'canary' || position.replicas !== undefined);
  if (named) position.podHash = workload.podHash ?? position.podHash;
  const finalizer = position === current ? undefined : addFinalizer(ROLLOUTS, context.rollout, FINALIZER);
  return finalizer ? { kind: 'write', writes: [finalizer] } : course;
}
