import { exitOf, IDLE, type Release, type ReleaseState, type Stage } from '../../api/release.js';
import type { Situation } from '../task.js';
import type { ReleaseEvent } from './events.js';
import * as next from './next-release.js';
import * as steps from './next-step-state.js';
import * as when from './triggers.js';

type EventName = ReleaseEvent['name'];
type In<S extends Stage> = Situation<Extract<ReleaseState, { stage: S }>>;

interface Row<S extends Stage = Stage, E extends EventName = EventName> {
  from: readonly S[];
  /** Without it, the row applies for as long as `when` holds. */
  on?: E;
  when?(situation: In<S>): boolean;
  to(situation: In<S>, event: ReleaseEvent & { name: E }): ReleaseState;
}

/** Gives a row's functions the types of its stages and its event. */
function row<S extends Stage, E extends EventName>(definition: Row<S, E>): Row {
  return definition as unknown as Row;
}

const RUNNING = ['Clearing', 'Stepping', 'Exiting', 'Aborted'] as const;
const ANY = ['Idle', ...RUNNING] as const;
const STEPPING = ['Stepping'] as const;

/** Keeps the rows below it from applying. */
function stay({ release }: Situation): ReleaseState {
  return release;
}

/** Every way in which a release's state can change. The first row that applies is taken. */
// prettier-ignore
export const TRANSITIONS: readonly Row[] = [
  // A stage has done a part of its work.
  row({ from: ['Clearing'], on: 'Cleared', to: next.startSteps }),
  row({ from: STEPPING, on: 'Initialized', to: (now) => steps.atStep(now, 1) }),
  row({ from: STEPPING, on: 'BeforeStepHooksPassed', to: steps.withStepIsolation }),
  row({ from: STEPPING, on: 'ServicesReady', to: steps.withStepPods }),
  row({ from: STEPPING, on: 'PodsReady', to: steps.withStepTraffic }),
  row({ from: STEPPING, on: 'TrafficRouted', to: (now) => steps.inState(now, 'StepMetricsAnalysis') }),
  row({ from: STEPPING, on: 'ChecksPassed', to: steps.atPause }),
  row({ from: STEPPING, on: 'Approved', to: (now) => steps.inState(now, 'StepReady') }),
  row({ from: STEPPING, on: 'PauseOver', to: (now) => steps.inState(now, 'StepReady') }),
  row({ from: STEPPING, on: 'StepPassed', to: (now) => steps.atStep(now, now.release.step + 1) }),
  row({ from: STEPPING, on: 'StepsPassed', to: next.promote }),
  row({ from: STEPPING, on: 'StepsSkipped', to: next.promote }),
  row({ from: ['Stepping', 'Exiting'], on: 'AbortDue', to: ({ release }, { cause }) => ({ ...release, abortCause: cause }) }),
  row({ from: ['Exiting'], on: 'ResumingWorkload', to: ({ release }) => ({ ...release, workloadResumed: true }) }),
  row({ from: ['Exiting'], on: 'SupersededCleanedUp', to: ({ release }) => ({ ...release, superseded: undefined }) }),
  row({ from: ['Exiting'], on: 'ExitDone', when: ({ release }) => exitOf(release) === 'Abort', to: next.aborted }),
  row({ from: ['Exiting', 'Aborted'], on: 'ExitDone', to: () => IDLE }),

  // The workload cannot be read, so it must not be taken for missing.
  row({ from: ['Clearing', 'Stepping', 'Exiting'], when: when.abortedUnseen, to: next.exiting('Abort') }),
  row({ from: ANY, when: when.workloadUnreadable, to: stay }),

  // The workload is not held.
  row({ from: ['Idle'], when: when.leftoversFound, to: (now) => next.exit(next.begin(now), 'Leftovers') }),
  row({ from: RUNNING, when: when.workloadGone, to: next.exiting('WorkloadDeleted') }),
  row({ from: RUNNING, when: when.holdLost, to: next.exiting('Unheld') }),
  row({ from: ['Exiting'], when: when.leftAfterResume, to: next.handBack }),
  row({ from: ANY, when: when.notHeld, to: stay }),

  // It is held, and the Rollout is letting go of it.
  row({ from: RUNNING, when: when.podHashSeen, to: withPodHash }),
  row({ from: ['Idle'], when: when.leftHeld, to: stay }),
  row({ from: ANY, when: when.handingBackOtherRevision, to: next.begin }),
  row({ from: RUNNING, when: when.handingBack, to: next.handBack }),

  // It is held, and its template says what is wanted.
  row({ from: ANY, when: when.stableUndecided, to: stay }),
  row({ from: ['Idle'], to: next.begin }),
  row({ from: RUNNING, when: when.revertedInBatches, to: next.beginRollbackInBatches }),
  row({ from: RUNNING, when: when.newerTemplate, to: next.begin }),
  row({ from: ['Exiting', 'Aborted'], when: when.exitNoLongerWanted, to: next.begin }),
  row({ from: STEPPING, when: when.podsOfOtherRelease, to: next.begin }),
  row({ from: RUNNING, when: when.stableSeen, to: (now) => next.withStable(now, now.release) }),
  row({ from: RUNNING, when: when.templateReverted, to: next.rollBack }),
  row({ from: RUNNING, when: when.abortRequested, to: next.exiting('Abort') }),

  // A user steers the steps, or scaling changes what they mean.
  row({ from: STEPPING, when: when.outsideSteps, to: stay }),
  row({ from: STEPPING, on: 'Jump', to: (now, { step }) => steps.atStep(now, step) }),
  row({ from: STEPPING, when: when.stepsEdited, to: steps.atStepAfterEdit }),
  row({ from: STEPPING, on: 'ApprovedInStatus', when: ({ release }) => release.state === 'StepPaused', to: (now) => steps.inState(now, 'StepReady') }),
  row({ from: STEPPING, when: when.noStablePodsLeft, to: (now) => steps.withIsolation(now, false) }),
];

function withPodHash({ facts, release }: Situation<Release>): Release {
  return { ...release, podHash: facts.workload.podHashOf(release) };
}

export interface Transition {
  before: ReleaseState;
  release: ReleaseState;
  /** The event that it has used up, if one caused it. */
  event: ReleaseEvent | undefined;
}

/** The release's next state, or undefined if it is to stay as it is. */
export function transition(situation: Situation, event: ReleaseEvent | undefined): Transition | undefined {
  const before = situation.release;
  const taken = TRANSITIONS.find(
    (each) =>
      each.from.includes(before.stage) && (!each.on || each.on === event?.name) && (each.when?.(situation) ?? true),
  );
  // Only a row that names an event reads it.
  const release = taken?.to(situation, event as never) ?? before;
  return release === before ? undefined : { before, release, event: taken?.on && event };
}
