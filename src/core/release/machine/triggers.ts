import { ABORT, OVERRIDE, PROMOTE, ROLLBACK_IN_BATCH } from '../../api/keys.js';
import {
  exitOf,
  hasBeenAborted,
  stableMayBeShort,
  type Release,
  type ReleaseState,
  type Stepping,
} from '../../api/release.js';
import { stepsHash, stepsText } from '../../api/rollout.js';
import { hasApprovers } from '../../policy/approvers.js';
import { policiesOf } from '../../policy/in-force.js';
import { isLastStep } from '../current-step.js';
import { isInRollbackWindow } from '../history.js';
import type { Situation } from '../task.js';
import { approvalAddedBehind } from './edits.js';
import { handingBack, stableOf, templateChanged, undecided } from './stable.js';

/** The condition of a row of the transition table. It may assume that no earlier row applies. */
type Trigger<R extends ReleaseState = Release> = (now: Situation<R>) => boolean;

export { handingBack };

export const workloadUnreadable: Trigger<ReleaseState> = ({ facts }) => facts.snapshot.unreadable !== undefined;

/** With no workload to compare it with, the annotation is judged by the release alone. */
export const abortedUnseen: Trigger = (now) => {
  const { facts, release } = now;
  const tooLate = release.stage === 'Exiting' && (release.reason !== 'Success' || release.workloadResumed);
  return workloadUnreadable(now) && !tooLate && facts.commands[ABORT] === release.revision;
};

export const leftoversFound: Trigger<ReleaseState> = ({ facts }) => !facts.held && facts.hasLeftovers;

export const workloadGone: Trigger = ({ facts, release }) => !facts.workload.object && exitOf(release) !== 'Leftovers';

/** The hold is gone, and not because this release lifted it. */
export const holdLost: Trigger = ({ facts, release }) => {
  if (facts.held || exitOf(release) === 'Leftovers') return false;
  return release.stage !== 'Exiting' || !release.workloadResumed || templateChanged(facts, release);
};

export const leftAfterResume: Trigger = ({ facts, release }) =>
  !facts.held && facts.leaving !== undefined && exitOf(release) !== 'Leftovers' && exitOf(release) !== 'Unheld';

/** An aborted revision stays held even when its Rollout lets go, and then nothing is left to do. */
export const leftHeld: Trigger<ReleaseState> = ({ facts }) =>
  facts.leaving !== undefined && facts.aborted && !facts.hasLeftovers;

export const podHashSeen: Trigger = ({ facts, release }) =>
  (facts.workload.podHashOf(release) ?? release.podHash) !== release.podHash;

/** What Kubernetes is about to roll out needs a release of its own, so that history tells of it. */
export const handingBackOtherRevision: Trigger<ReleaseState> = (now) => {
  const { facts, release } = now;
  return (release.stage === 'Idle' || hasBeenAborted(release) || templateChanged(facts, release)) && handingBack(now);
};

export const stableUndecided: Trigger<ReleaseState> = (now) => undecided(now) !== undefined;

export const templateReverted: Trigger = (now) => {
  const stable = stableOf(now);
  return stable?.kind === 'stable' && stable.revision === now.facts.workload.revision;
};

/** Helm's automatic rollback comes this fast. The abort ends first, or history would tell only of a rollback. */
export const revertedDuringAbort: Trigger = (now) =>
  exitOf(now.release) === 'Abort' && !stableMayBeShort(now.release) && templateReverted(now);

export const revertedInBatches: Trigger = (now) => {
  const { rollout, workload, routing } = now.facts;
  if (rollout.metadata.annotations?.[ROLLBACK_IN_BATCH] !== 'true' || !workload.rollsBackInBatches) return false;
  // It makes the held revision the stable one, and an abort would then give that every pod.
  if (policiesOf(rollout).some(hasApprovers)) return false;
  const hasNewPods = workload.newPods(now.release).length > 0;
  return !routing && hasNewPods && exitOf(now.release) !== 'Rollback' && templateReverted(now);
};

/** `spec.strategy.paused` keeps a release on its step even then, unless it is aborted. */
export const newerTemplate: Trigger = (now) => {
  const { facts, release } = now;
  const kept = facts.paused && release.stage === 'Stepping' && facts.commands[ABORT] !== release.revision;
  return templateChanged(facts, release) && !kept && !templateReverted(now);
};

/** An abort was withdrawn, say, or the Rollout was enabled again. */
export const exitNoLongerWanted: Trigger = (now) =>
  exitOf(now.release) !== 'Success' && !now.facts.aborted && !templateReverted(now);

/** This happens when status is restored from a backup that is older than the canary. */
export const podsOfOtherRelease: Trigger = (now) => {
  const { facts, release } = now;
  if (!facts.workload.runsOtherRelease?.(release)) return false;
  return !facts.aborted && !templateChanged(facts, release) && !templateReverted(now);
};

export const stableSeen: Trigger = (now) => {
  const [stable, { stablePodHash, stableRevision }] = [stableOf(now), now.release];
  return stable?.kind === 'stable' && (stable.podHash !== stablePodHash || stable.revision !== stableRevision);
};

/** The abort has run once, so there is nothing to do again. */
export const abortedAgain: Trigger = ({ facts, release }) => facts.aborted && hasBeenAborted(release);

/** Whether the user has promoted the revision, or it is within the rollback window. */
export const skipsSteps: Trigger<Stepping> = (now) =>
  !now.facts.paused && (now.facts.commands[PROMOTE] === now.release.revision || isInRollbackWindow(now));

/** With no approvers nobody is entitled to it, and admission would not have asked who set it. */
export const overrideGiven: Trigger = ({ facts, release }) =>
  !release.overridden && facts.commands[OVERRIDE] === release.revision && policiesOf(facts.rollout).some(hasApprovers);

/** A promotion that was withdrawn leaves the release with its steps still to pass. */
export const skipWithdrawn: Trigger<Stepping> = (now) => {
  const { passed, state } = now.release;
  return passed === 'All' && !skipsSteps(now) && !(isLastStep(now) && (state === 'StepReady' || state === 'Completed'));
};

/** Edits, jumps and approvals mean nothing before the first step, or while the steps are being skipped. */
export const outsideSteps: Trigger<Stepping> = (now) => now.release.state === 'Initializing' || skipsSteps(now);

export const stepsEdited: Trigger<Stepping> = (now) =>
  now.release.stepsHash !== stepsHash(now.facts.rollout) || approvalAddedBehind(now);

export const pausesEdited: Trigger = ({ facts, release }) => release.steps !== stepsText(facts.rollout);

export const atPause: Trigger<Stepping> = ({ release }) => release.state === 'StepPaused';

export const baselineMoved: Trigger<Stepping> = ({ facts, release: { desired } }) =>
  facts.workload.nextBaseline(desired) !== desired.baseline;

/** A DaemonSet can lose its last stable pod at any step, and then the stable Service has nothing to be pinned to. */
export const noStablePodsLeft: Trigger<Stepping> = (now) => {
  const { facts, release } = now;
  if (!release.desired.isolated || facts.workload.keepsStable(release, release.desired)) return false;
  return stableOf(now)?.kind === 'stable';
};
