import { stepsHash, stepsOf } from '../api/rollout.js';
import type { CanaryStatus, Position } from '../api/status.js';
import { subStatusOf } from '../api/sub-status.js';
import { timestamp } from '../effects/time.js';
import { isReady } from '../objects/pods.js';
import type { Context } from './context.js';
import { rolloutId } from './pod-labels.js';
import { nextStep } from './position.js';

function observed(context: Context, revision: string, rollingBack: boolean): Partial<CanaryStatus> {
  return {
    observedWorkloadGeneration: context.workload.object?.metadata.generation,
    observedRolloutID: rolloutId(context, revision, rollingBack),
  };
}

function duringRelease(context: Context, position: Position, message: string): CanaryStatus {
  const { rollout, workload, gate } = context;
  const canaryRevision = workload.publicRevision(
    position.revertedTo ? { revision: position.revertedTo, podHash: position.stableRevision } : position,
  );
  const leaving = position.exit !== undefined && position.exit !== 'Restart';
  const stored = subStatusOf(rollout);
  const newPods = workload.newPods(position);
  const over = context.finished !== undefined || position.ended;
  // On the way out, the counts stay as the last step had them.
  const pods =
    leaving && stored && rollout.status?.position?.id === position.id
      ? stored
      : {
          canaryReplicas: newPods.length,
          canaryReadyReplicas: newPods.filter(isReady).length,
          podTemplateHash: position.podHash ?? '',
        };
  return {
    ...pods,
    ...observed(context, canaryRevision, (position.exit === 'Rollback' || position.spared !== undefined) && !over),
    canaryRevision,
    rolloutHash: position.stepsHash,
    stableRevision: position.stableRevision,
    currentStepIndex: position.state === 'Completed' ? stepsOf(rollout).length : position.step,
    nextStepIndex: position.state === 'Completed' ? -1 : nextStep(rollout, position),
    // Argo CD would show a Rollout that has been rolled back as progressing until its next release.
    currentStepState:
      context.finished && position.exit !== 'Disabled'
        ? 'Completed'
        : position.state === 'Initializing'
          ? 'BeforeStepUpgrade'
          : position.state,
    finalisingStep: over ? 'END' : position.exit ? (gate.stoppedAt ?? stored?.finalisingStep ?? '') : '',
    message,
    lastUpdateTime: position.stateSince,
  };
}

/** Clients expect a Rollout that has released nothing to look like one that has finished. */
function onAdoption({ rollout, workload, time }: Context): CanaryStatus {
  return {
    canaryRevision: workload.publicRevision(workload),
    canaryReplicas: 0,
    canaryReadyReplicas: 0,
    podTemplateHash: '',
    rolloutHash: stepsHash(rollout),
    currentStepIndex: stepsOf(rollout).length,
    nextStepIndex: -1,
    currentStepState: 'Completed',
    finalisingStep: '',
    lastUpdateTime: timestamp(time.wall),
  };
}

/** The public copy of our position, in the form that existing clients read and write. */
export function canaryStatusFor(context: Context, message: string): CanaryStatus {
  const { rollout, workload } = context;
  const position = context.position ?? context.finished;
  if (position) return duringRelease(context, position, message);
  const stored = subStatusOf(rollout) ?? onAdoption(context);
  const follows = workload.named && !workload.pausedByUser && !workload.heldBy;
  const canaryRevision = follows ? workload.publicRevision(workload) : stored.canaryRevision;
  return {
    ...stored,
    ...(follows && observed(context, canaryRevision, false)),
    canaryRevision,
    stableRevision: stored.stableRevision ?? workload.apparentStable,
    message,
  };
}
