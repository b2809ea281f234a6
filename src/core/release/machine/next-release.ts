import { asWritten } from '../../api/as-released.js';
import { setupOf } from '../../api/position.js';
import {
  exitOf,
  hasBeenAborted,
  identityOf,
  running,
  stableMayBeShort,
  stepPositionOf,
  type Aborted,
  type Clearing,
  type Exiting,
  type Release,
  type ReleaseIdentity,
  type Stepping,
} from '../../api/release.js';
import { hooksOf, namedSharedRoute, stepsHash, stepsText } from '../../api/rollout.js';
import type { ExitReason } from '../../api/status.js';
import { timestamp } from '../../effects/time.js';
import { digest } from '../../objects/json.js';
import { ENDINGS, SUPERSEDED } from '../endings.js';
import { membersToAbort } from '../group/failing.js';
import { contentsOf } from '../history.js';
import { canaryServesAll } from '../stable-outage.js';
import type { Situation } from '../task.js';
import { stableOf } from './stable.js';

// Where the transition table's rows lead, from one stage to another.

/** How a release is said to have ended when another takes over. A promotion counts once the workload is resumed. */
export function outcomeWhenReplaced(release: Release, inBatches: boolean): string {
  if (inBatches) return ENDINGS.Rollback.outcome;
  const exit = exitOf(release);
  const unfinished = release.stage === 'Exiting' && exit === 'Success' && !release.workloadResumed;
  return exit && !unfinished ? ENDINGS[exit].outcome : SUPERSEDED;
}

/** If `previous` was itself still waiting to clean up after another, it has started nothing of its own to clean up. */
function owedCleanup({ facts }: Situation, previous: Release, inBatches: boolean): Clearing['superseded'] {
  if (hasBeenAborted(previous) || hooksOf(facts.rollout, 'Cleanup').length === 0) return undefined;
  const inherited = previous.stage === 'Clearing' || previous.stage === 'Exiting' ? previous.superseded : undefined;
  const revision = facts.workload.publicRevision(previous);
  return inherited ?? { id: previous.id, revision, outcome: outcomeWhenReplaced(previous, inBatches) };
}

/** Whether Kubernetes has been updating the workload by itself, so that its pods may be anywhere between two revisions. */
function ranUnheld({ facts, release }: Situation): boolean {
  if (release.stage !== 'Exiting') return release.stage === 'Idle' && !facts.held;
  return release.reason !== 'Rollback' && (release.workloadResumed || release.reason === 'Unheld');
}

function hasFailedOver({ release, ...rest }: Situation): boolean {
  return release.stage === 'Stepping' && canaryServesAll({ ...rest, release });
}

export function withStable<R extends ReleaseIdentity>(situation: Situation, release: R): R {
  const stable = stableOf(situation);
  if (stable?.kind !== 'stable') return release;
  return { ...release, stablePodHash: stable.podHash, stableRevision: stable.revision };
}

/** A release of the workload's present template. It first clears away what was there before. */
export function begin(situation: Situation): Clearing {
  const { rollout, workload, shared, time } = situation.facts;
  const previous = running(situation.release);
  const unheld = ranUnheld(situation);
  const startedAt = timestamp(time.wall);
  return withStable<Clearing>(situation, {
    stage: 'Clearing',
    id: digest([rollout.metadata.name, workload.revision, startedAt, previous?.id], 10),
    revision: workload.revision,
    ...contentsOf(workload),
    startedAt,
    setup: setupOf(rollout),
    sharedRoute: shared?.name,
    stepsHash: stepsHash(rollout),
    steps: stepsText(rollout),
    stablePodHash: unheld ? undefined : previous?.stablePodHash,

    stableMayBeShort: unheld || stableMayBeShort(situation.release) || hasFailedOver(situation),
    superseded: previous && owedCleanup(situation, previous, false),
  });
}

/** A release of the old revision, over the pods that have left it. The two revisions swap their roles. */
export function beginRollbackInBatches(situation: Situation<Release>): Clearing {
  const { facts, release } = situation;
  return {
    ...begin(situation),
    podHash: release.stablePodHash,
    stablePodHash: release.podHash,
    stableRevision: release.revision,
    alreadyUpdated: Math.max(0, facts.workload.replicas - facts.workload.newPods(release).length),
    stableMayBeShort: stableMayBeShort(release),
    superseded: owedCleanup(situation, release, true),
  };
}

/** The same release, which first takes back what it has done so far. */
export function startAgain(situation: Situation<Stepping>): Clearing {
  return { ...identityOf(situation.release), stage: 'Clearing', stableMayBeShort: hasFailedOver(situation) };
}

export function withNewSetup({ facts, release }: Situation<Clearing>): Clearing {
  const written = asWritten(facts.rollout);
  return { ...release, setup: setupOf(written), sharedRoute: namedSharedRoute(written), podHash: undefined };
}

export function startSteps({ release }: { release: Clearing }): Stepping {
  return { ...identityOf(release), ...stepPositionOf(release), desired: { unexposed: true }, stage: 'Stepping' };
}

export function aborted({ release }: { release: Exiting }): Aborted {
  const { reached, abortCause, stableMayBeShort } = release;
  return { ...identityOf(release), stage: 'Aborted', reached, abortCause, stableMayBeShort };
}

/** A release that is on this exit already stays as it is. On another, it starts the new order from its top. */
function exit(release: Release, reason: ExitReason): Exiting {
  const earlier = release.stage === 'Exiting' ? release : undefined;
  if (earlier?.reason === reason) return earlier;
  const workloadResumed = earlier?.workloadResumed ?? false;
  return {
    ...identityOf(release),
    stage: 'Exiting',
    reason,
    reached: stepPositionOf(release),
    workloadResumed,
    stableMayBeShort: workloadResumed || reason === 'Unheld' || stableMayBeShort(release),
    revertedTo: earlier?.revertedTo,
    superseded: release.stage === 'Clearing' ? release.superseded : earlier?.superseded,
    abortCause: release.stage === 'Clearing' ? undefined : release.abortCause,
    afterAbort: hasBeenAborted(release),
  };
}

export function exiting(reason: ExitReason): (situation: Situation<Release>) => Exiting {
  return ({ release }) => exit(release, reason);
}

export function removeLeftovers(situation: Situation): Exiting {
  return exit(begin(situation), 'Leftovers');
}

export function handBack({ facts: { leaving = 'Disabled' }, release }: Situation<Release>): Exiting {
  return exit(release, leaving);
}

/** The exits that take the rest of a group back too. */
function fail(situation: Situation<Release>, reason: 'Abort' | 'Rollback'): Exiting {
  const next = exit(situation.release, reason);
  return next === situation.release ? next : { ...next, members: membersToAbort(situation) };
}

export function abort(situation: Situation<Release>): Exiting {
  return fail(situation, 'Abort');
}

export function rollBack(situation: Situation<Release>): Exiting {
  const { revision } = situation.facts.workload;
  const next = fail(situation, 'Rollback');
  if (next.revertedTo === revision) return next;
  return { ...next, revertedTo: revision, stableMayBeShort: next.stableMayBeShort || hasFailedOver(situation) };
}

export function promote({ facts, release }: Situation<Stepping>): Exiting {
  return exit({ ...release, state: 'Completed', since: timestamp(facts.time.wall) }, 'Success');
}

export function withPodHash({ facts, release }: Situation<Release>): Release {
  return { ...release, podHash: facts.workload.podHashOf(release) };
}

/** From here on, its group must not count the step as passed. */
export function withAbortCause(
  { release }: Situation<Stepping | Exiting>,
  { cause, member }: { cause: string; member?: string },
): Stepping | Exiting {
  const noted = { ...release, abortCause: cause, abortedWith: member };
  return noted.stage === 'Stepping' ? { ...noted, passed: undefined } : noted;
}
