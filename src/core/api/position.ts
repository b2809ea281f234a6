import { digest } from '../objects/json.js';
import { memoized } from '../objects/memo.js';
import { resourceId } from '../objects/object.js';
import {
  exitOf,
  hasBeenAborted,
  identityOf,
  IDLE,
  stepPositionOf,
  type Release,
  type ReleaseState,
} from './release.js';
import { routingsOf, strategyOf, type Rollout } from './rollout.js';
import type { Position, RolloutStatus, Setup } from './status.js';
import { styleOf } from './workload-kinds.js';

// The only code that reads or writes `status.position`. The stored form is flat, and fields are only ever added to it.

type Stored = Pick<RolloutStatus, 'position' | 'graceExpectations'>;

export function setupOf(rollout: Rollout): Setup {
  const { disableGenerateCanaryService } = strategyOf(rollout);
  const { workloadRef } = rollout.spec;
  return { workloadRef, style: styleOf(rollout), trafficRoutings: routingsOf(rollout), disableGenerateCanaryService };
}

/** A position that has no `setup` runs under the spec of `rollout`. */
export function decodeRelease({ position, graceExpectations = [] }: Stored, rollout: Rollout): ReleaseState {
  if (!position) return IDLE;
  const { id, revision, images, changeCause, startedAt, sharedRoute, stepsHash, steps, podHash } = position;
  const { setup = setupOf(rollout), overridden, members, abortedWith, passed } = position;
  const { stableRevision: stablePodHash, replaces: stableRevision, spared: alreadyUpdated } = position;
  const learnt = { podHash, stablePodHash, stableRevision, alreadyUpdated, overridden, members, abortedWith };
  const identity = { id, revision, images, changeCause, startedAt, setup, sharedRoute, stepsHash, steps, ...learnt };
  const { step, state, stateSince: since, isolated, unexposed, replicas, partial, peak, traffic, baseline } = position;
  const reached = { step, state, since, desired: { isolated, unexposed, replicas, partial, peak, traffic, baseline } };
  const { exit, superseded, abortCause, revertedTo, stableMayBeShort = false, ended = false } = position;
  if (!exit) return { ...identity, ...reached, stage: 'Stepping', abortCause, passed };
  if (exit === 'Restart') return { ...identity, stage: 'Clearing', stableMayBeShort, superseded };
  if (exit === 'Abort' && ended) return { ...identity, stage: 'Aborted', stableMayBeShort, reached, abortCause };
  // Before the field existed, the workload's entry in the grace store stood for it.
  const workload = resourceId(setup.workloadRef, setup.workloadRef.name);
  const workloadResumed = position.workloadResumed ?? graceExpectations.some(({ resource }) => resource === workload);
  const exiting = { reason: exit, reached, workloadResumed, revertedTo, superseded, abortCause, afterAbort: ended };
  return { ...identity, ...exiting, stage: 'Exiting', stableMayBeShort };
}

/** The name by which status, metrics and the commands' JSON know what is being torn down. */
export function exitName(state: ReleaseState): Position['exit'] {
  return state.stage === 'Clearing' ? 'Restart' : exitOf(state);
}

const digestOf = memoized((setup: Setup): string => digest(setup, 10));

/** Whether someone has changed the record of what the release set up. An exit that went by it would miss the real routes. */
export function isSetupGarbled({ setup, setupDigest }: Position): boolean {
  return setup !== undefined && setupDigest !== undefined && digestOf(setup) !== setupDigest;
}

export function encodeRelease(release: Release): Position {
  const { stablePodHash, stableRevision, alreadyUpdated, ...identity } = identityOf(release);
  const { step, state, since, desired } = stepPositionOf(release);
  const exiting = release.stage === 'Exiting' ? release : undefined;
  return {
    ...identity,
    ...desired,
    setupDigest: digestOf(identity.setup),
    step,
    state,
    stateSince: since,
    stableRevision: stablePodHash,
    replaces: stableRevision,
    spared: alreadyUpdated,
    passed: release.stage === 'Stepping' ? release.passed : undefined,
    exit: exitName(release),
    ended: hasBeenAborted(release) || undefined,
    stableMayBeShort: (release.stage !== 'Stepping' && release.stableMayBeShort) || undefined,
    superseded: release.stage === 'Clearing' ? release.superseded : exiting?.superseded,
    abortCause: release.stage === 'Clearing' ? undefined : release.abortCause,
    revertedTo: exiting?.revertedTo,
    workloadResumed: exiting?.workloadResumed,
  };
}

export const releaseOf = memoized((rollout: Rollout): ReleaseState => decodeRelease(rollout.status ?? {}, rollout));
