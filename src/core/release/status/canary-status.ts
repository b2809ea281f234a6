import { exitName } from '../../api/position.js';
import { exitOf, hasBeenAborted, running, stepPositionOf, type Release } from '../../api/release.js';
import { stepsHash, stepsOf, subStatusOf } from '../../api/rollout.js';
import type { CanaryStatus } from '../../api/status.js';
import { timestamp } from '../../effects/time.js';
import { isReady } from '../../objects/pods.js';
import type { Facts } from '../facts.js';
import { nextStep } from '../machine/events.js';
import type { Run } from '../machine/machine.js';
import { rolloutId } from '../pod-labels.js';

type PodCounts = Pick<CanaryStatus, 'canaryReplicas' | 'canaryReadyReplicas' | 'podTemplateHash'>;

function observed(facts: Facts, revision: string, rollingBack: boolean): Partial<CanaryStatus> {
  return {
    observedWorkloadGeneration: facts.workload.object?.metadata.generation,
    observedRolloutID: rolloutId(facts, revision, rollingBack),
  };
}

/** On the way out, the counts stay as the last step had them. So they do while the pods cannot be read. */
function podCounts({ rollout, workload, stored, snapshot }: Facts, release: Release): PodCounts {
  const kept = (exitOf(release) ?? snapshot.unreadable) && running(stored.release)?.id === release.id;
  const earlier = kept ? subStatusOf(rollout) : undefined;
  if (earlier) return earlier;
  const pods = workload.newPods(release);
  const podTemplateHash = release.podHash ?? '';
  return { canaryReplicas: pods.length, canaryReadyReplicas: pods.filter(isReady).length, podTemplateHash };
}

function duringRelease(facts: Facts, { ended, stoppedAt }: Run, release: Release): CanaryStatus {
  const { rollout, workload } = facts;
  const { step, state, since } = stepPositionOf(release);
  const exit = exitOf(release);
  const revertedTo = release.stage === 'Exiting' ? release.revertedTo : undefined;
  const shown = revertedTo ? { revision: revertedTo, podHash: release.stablePodHash } : release;
  const canaryRevision = workload.publicRevision(shown);
  const over = ended !== undefined || hasBeenAborted(release);
  const finalisingStep = exitName(release) ? (stoppedAt ?? subStatusOf(rollout)?.finalisingStep ?? '') : '';
  const stepState = state === 'Initializing' ? 'BeforeStepUpgrade' : state;
  return {
    ...podCounts(facts, release),
    ...observed(facts, canaryRevision, (exit === 'Rollback' || release.alreadyUpdated !== undefined) && !over),
    canaryRevision,
    rolloutHash: release.stepsHash,
    stableRevision: release.stablePodHash,
    currentStepIndex: state === 'Completed' ? stepsOf(rollout).length : step,
    nextStepIndex: state === 'Completed' ? -1 : nextStep(rollout, step),
    // Argo CD would show a Rollout that has been rolled back as progressing until its next release.
    currentStepState: ended && exit !== 'Disabled' ? 'Completed' : stepState,
    finalisingStep: over ? 'END' : finalisingStep,
    lastUpdateTime: since,
  };
}

/** Clients expect a Rollout that has released nothing to look like one that has finished. */
function onAdoption({ rollout, workload, time }: Facts): CanaryStatus {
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

function betweenReleases(facts: Facts): CanaryStatus {
  const { rollout, workload } = facts;
  const stored = subStatusOf(rollout) ?? onAdoption(facts);
  const follows = workload.object !== undefined && workload.named && !workload.pausedByUser && !workload.heldBy;
  const canaryRevision = follows ? workload.publicRevision(workload) : stored.canaryRevision;
  return {
    ...stored,
    ...(follows && observed(facts, canaryRevision, false)),
    canaryRevision,
    stableRevision: stored.stableRevision ?? workload.apparentStable,
  };
}

/** The public copy of the release's state, in the form that existing clients read and write. */
export function canaryStatusFor(facts: Facts, run: Run, message: string): CanaryStatus {
  const release = running(run.release) ?? run.ended;
  return { ...(release ? duringRelease(facts, run, release) : betweenReleases(facts)), message };
}
