import { ABORT, PROMOTE, ROLLBACK_IN_BATCH } from '../../api/keys.js';
import { exitOf, hasBeenAborted, type Exiting, type Release, type Stepping } from '../../api/release.js';
import { stepsHash, strategyOf } from '../../api/rollout.js';
import { ENDINGS } from '../endings.js';
import type { Situation } from '../task.js';
import { handingBack, stableOf, templateChanged, undecided } from './stable.js';

// The conditions of the transition table's rows. Each may assume that no earlier row applies.

export function workloadUnreadable({ facts }: Situation): boolean {
  return facts.snapshot.unreadable !== undefined;
}

/** With no workload to compare it with, the annotation is judged by the release alone. */
export function abortedUnseen(situation: Situation<Release>): boolean {
  const { facts, release } = situation;
  const tooLate = release.stage === 'Exiting' && (release.reason !== 'Success' || release.workloadResumed);
  return workloadUnreadable(situation) && !tooLate && facts.commands[ABORT] === release.revision;
}

export function notHeld({ facts }: Situation): boolean {
  return !facts.held;
}

export function leftoversFound({ facts }: Situation): boolean {
  return !facts.held && facts.hasLeftovers;
}

export function workloadGone({ facts, release }: Situation<Release>): boolean {
  return !facts.workload.object && exitOf(release) !== 'Leftovers';
}

/** The hold is gone, and not because this release lifted it. */
export function holdLost({ facts, release }: Situation<Release>): boolean {
  if (facts.held || exitOf(release) === 'Leftovers') return false;
  return release.stage !== 'Exiting' || !release.workloadResumed || templateChanged(facts, release);
}

export function leftAfterResume({ facts, release }: Situation<Exiting>): boolean {
  return !facts.held && facts.leaving !== undefined && release.reason !== 'Leftovers' && release.reason !== 'Unheld';
}

/** An aborted revision stays held even when its Rollout lets go, and then nothing is left to do. */
export function leftHeld({ facts }: Situation): boolean {
  return facts.leaving !== undefined && facts.aborted && !facts.hasLeftovers;
}

export function podHashSeen({ facts, release }: Situation<Release>): boolean {
  return (facts.workload.podHashOf(release) ?? release.podHash) !== release.podHash;
}

export { handingBack };

/** What Kubernetes is about to roll out needs a release of its own, so that history tells of it. */
export function handingBackOtherRevision(situation: Situation): boolean {
  const { facts, release } = situation;
  const other = release.stage === 'Idle' || hasBeenAborted(release) || templateChanged(facts, release);
  return other && handingBack(situation);
}

export function stableUndecided(situation: Situation): boolean {
  return undecided(situation) !== undefined;
}

export function templateReverted(situation: Situation): boolean {
  const stable = stableOf(situation);
  return stable?.kind === 'stable' && stable.revision === situation.facts.workload.revision;
}

export function revertedInBatches(situation: Situation<Release>): boolean {
  const { facts, release } = situation;
  const { rollout, workload, routing } = facts;
  const wanted =
    rollout.metadata.annotations?.[ROLLBACK_IN_BATCH] === 'true' && workload.rollsBackInBatches && !routing;
  return (
    wanted && exitOf(release) !== 'Rollback' && workload.newPods(release).length > 0 && templateReverted(situation)
  );
}

/** `spec.strategy.paused` keeps a release on its step even then, unless it is aborted. */
export function newerTemplate(situation: Situation<Release>): boolean {
  const { facts, release } = situation;
  const kept = facts.paused && release.stage === 'Stepping' && facts.commands[ABORT] !== release.revision;
  return templateChanged(facts, release) && !kept && !templateReverted(situation);
}

/** An abort was withdrawn, say, or the Rollout was enabled again. */
export function exitNoLongerWanted(situation: Situation<Release>): boolean {
  return exitOf(situation.release) !== 'Success' && !situation.facts.aborted && !templateReverted(situation);
}

/** This happens when status is restored from a backup that is older than the canary. */
export function podsOfOtherRelease(situation: Situation<Stepping>): boolean {
  const { facts, release } = situation;
  const current = !facts.aborted && !templateChanged(facts, release) && !templateReverted(situation);
  return current && facts.workload.runsOtherRelease?.(release) === true;
}

export function stableSeen(situation: Situation<Release>): boolean {
  const [stable, { stablePodHash, stableRevision }] = [stableOf(situation), situation.release];
  return stable?.kind === 'stable' && (stable.podHash !== stablePodHash || stable.revision !== stableRevision);
}

export function aborting({ release }: Situation<Exiting>): boolean {
  return release.reason === 'Abort';
}

/** The abort has run once, so there is nothing to do again. */
export function abortedAgain({ facts, release }: Situation<Exiting>): boolean {
  return facts.aborted && release.afterAbort;
}

export function atPause({ release }: Situation<Stepping>): boolean {
  return release.state === 'StepPaused';
}

/** Why the remaining steps are to be skipped, if they are. */
export function reasonToSkip({ facts, release, records }: Situation<Stepping>): string | undefined {
  const { revision, alreadyUpdated } = release;
  if (facts.paused) return undefined;
  if (facts.commands[PROMOTE] === revision) return `the ${PROMOTE} annotation names revision ${revision}`;
  const promotions = records.history.filter(({ outcome }) => outcome === ENDINGS.Success.outcome);
  const recent = promotions.slice(0, strategyOf(facts.rollout).rollbackWindow ?? 0);
  const inWindow = alreadyUpdated === undefined && recent.some(({ replaces }) => replaces === revision);
  return inWindow ? `revision ${revision} is within the rollback window` : undefined;
}

/** Edits, jumps and approvals mean nothing before the first step, or while the steps are being skipped. */
export function outsideSteps(situation: Situation<Stepping>): boolean {
  return situation.release.state === 'Initializing' || reasonToSkip(situation) !== undefined;
}

export function stepsEdited({ facts, release }: Situation<Stepping>): boolean {
  return release.stepsHash !== stepsHash(facts.rollout);
}

/** Scaling down can leave no stable pod at any step, and then the stable Service has nothing to be pinned to. */
export function noStablePodsLeft(situation: Situation<Stepping>): boolean {
  const { facts, release } = situation;
  if (!release.desired.isolated || facts.workload.keepsStable(release, release.desired)) return false;
  return stableOf(situation)?.kind === 'stable';
}
