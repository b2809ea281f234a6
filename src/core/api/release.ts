import type { Replicas } from './spec.js';
import type {
  DesiredTraffic,
  ExitReason,
  PodHash,
  Position,
  Setup,
  StepState,
  Superseded,
  TemplateHash,
} from './status.js';

export type { PodHash, TemplateHash };

// The state of a Rollout's release. `position.ts` stores it, and only `release/machine/transitions.ts` changes it.

export interface ReleaseIdentity {
  readonly id: string;
  /** The pod template that is being released. */
  readonly revision: TemplateHash;
  /** Those of its containers. Kubernetes may keep no record of a revision that was not promoted. */
  readonly images?: string[];
  readonly changeCause?: string;
  readonly startedAt: string;
  /** The style, workload and routings with which it began, so that it is undone as it was done. */
  readonly setup: Setup;
  /** The TrafficRouting that it takes part in. */
  readonly sharedRoute?: string;
  /** Of the steps as they were last read. A different hash means that they have been edited. */
  readonly stepsHash: string;
  /** Those steps with their pauses, as JSON. */
  readonly steps?: string;
  /** Each of these three is unknown until the workload has shown it. */
  readonly podHash?: PodHash;
  readonly stablePodHash?: PodHash;
  readonly stableRevision?: TemplateHash;
  /** Set only for a rollback in batches: how many pods never left the revision that it returns to. */
  readonly alreadyUpdated?: number;
  /** Whether an approver has let it through windows and freezes. */
  readonly overridden?: boolean;
  /** Once it is aborted or reverted: the releases of its group that go back with it. */
  readonly members?: Position['members'];
  /** The member whose failure has aborted it. */
  readonly abortedWith?: string;
}

/** What the steps have asked for so far. Every decision checks it again, which is what repairs drift. */
export interface Desired {
  /** Whether the stable Service is to be kept off the new pods. Unset before the first step. */
  readonly isolated?: boolean;
  /** Set until the first new pods are ready and have passed the BeforeTraffic hooks. */
  readonly unexposed?: boolean;
  readonly replicas?: Replicas;
  /** Whether the step left stable pods when it began. Scaling down must then leave one too. */
  readonly partial?: boolean;
  /** The most pods asked for before a jump back, which removes none. */
  readonly peak?: Replicas;
  readonly traffic?: DesiredTraffic;
  /** Beside an autoscaler that counts both sides: the replicas from which the new side's size is worked out. */
  readonly baseline?: number;
}

export function leavesStablePod({ isolated, partial }: Desired): boolean {
  return isolated === true || partial === true;
}

export interface StepPosition {
  readonly step: number;
  readonly state: StepState;
  readonly since: string;
  readonly desired: Desired;
}

interface TearingDown extends ReleaseIdentity {
  /** When this began, Kubernetes was replacing the workload's pods or none of them was ready, so the new pods may be all that serve. */
  readonly stableMayBeShort: boolean;
}

/** What the release before set up is going. */
export interface Clearing extends TearingDown {
  readonly stage: 'Clearing';
  /** The release before, for as long as its Cleanup hooks are still to be called. */
  readonly superseded?: Superseded;
}

export interface Stepping extends ReleaseIdentity, StepPosition {
  readonly stage: 'Stepping';
  /** Set once Sluice itself has decided to abort. */
  readonly abortCause?: string;
  /** Tells its group that only the group keeps it from its next step or, with `All`, from its promotion. */
  readonly passed?: Position['passed'];
}

export interface Exiting extends TearingDown {
  readonly stage: 'Exiting';
  readonly reason: ExitReason;
  readonly reached: StepPosition;
  /** Stored before the write that resumes the workload, so that the loss of the hold is known to be our doing. */
  readonly workloadResumed: boolean;
  /** The stable template, once the workload has been put back on it. */
  readonly revertedTo?: TemplateHash;
  readonly superseded?: Superseded;
  readonly abortCause?: string;
  /** The release had been aborted before this exit, so history has its outcome already. */
  readonly afterAbort: boolean;
}

/** At rest, with the workload still held. */
export interface Aborted extends TearingDown {
  readonly stage: 'Aborted';
  readonly reached: StepPosition;
  readonly abortCause?: string;
}

export type Release = Clearing | Stepping | Exiting | Aborted;

const STARTING_STATES: StepState[] = ['Initializing', 'BeforeStepUpgrade', 'StepUpgrade', 'StepTrafficRouting'];

export const IDLE = { stage: 'Idle' } as const;
export type ReleaseState = Release | typeof IDLE;
export type Stage = ReleaseState['stage'];

export function identityOf(release: Release): ReleaseIdentity {
  const { id, revision, images, changeCause, startedAt, setup, sharedRoute, stepsHash, steps } = release;
  const { podHash, stablePodHash, stableRevision, alreadyUpdated, overridden, members, abortedWith } = release;
  const learnt = { podHash, stablePodHash, stableRevision, alreadyUpdated, overridden, members, abortedWith };
  return { id, revision, images, changeCause, startedAt, setup, sharedRoute, stepsHash, steps, ...learnt };
}

export function running(state: ReleaseState): Release | undefined {
  return state.stage === 'Idle' ? undefined : state;
}

/** How far the steps have come, or had come when they ended. */
export function stepPositionOf(release: Release): StepPosition {
  if (release.stage === 'Clearing') return { step: 1, state: 'Initializing', since: release.startedAt, desired: {} };
  if (release.stage !== 'Stepping') return release.reached;
  const { step, state, since, desired } = release;
  return { step, state, since, desired };
}

/** Whether its first step has yet to be in place. */
export function isStarting(release: Release): boolean {
  if (release.stage !== 'Stepping') return release.stage === 'Clearing';
  return release.step === 1 && STARTING_STATES.includes(release.state);
}

/** Why the steps have ended, if they have. */
export function exitOf(state: ReleaseState): ExitReason | undefined {
  if (state.stage === 'Aborted') return 'Abort';
  return state.stage === 'Exiting' ? state.reason : undefined;
}

export function hasBeenAborted(state: ReleaseState): boolean {
  return state.stage === 'Aborted' || (state.stage === 'Exiting' && state.afterAbort);
}

/** The template that the workload has, unless someone has changed it since the release last looked. */
export function expectedTemplate(release: Release): TemplateHash {
  return (release.stage === 'Exiting' ? release.revertedTo : undefined) ?? release.revision;
}

export function stableMayBeShort(state: ReleaseState): boolean {
  return state.stage !== 'Idle' && state.stage !== 'Stepping' && state.stableMayBeShort;
}
