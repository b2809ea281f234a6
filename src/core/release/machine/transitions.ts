import { IDLE, type ReleaseState, type Stage } from '../../api/release.js';
import { needsIsolation } from '../current-step.js';
import type { Situation } from '../task.js';
import { hasOutdatedFacts, mustStartAgain, stepAfterEdit, takesNewSetup } from './edits.js';
import type { ReleaseEvent } from './events.js';
import * as next from './next-release.js';
import * as step from './next-step-state.js';
import * as is from './triggers.js';

type EventName = ReleaseEvent['name'];
type In<S extends Stage> = Extract<ReleaseState, { stage: S }>;

interface Row<From extends Stage = Stage, To extends Stage = Stage, On extends EventName = EventName> {
  from: readonly From[];
  /** Without an event, the row applies for as long as `when` holds. */
  on?: On;
  when?(situation: Situation<In<From>>): boolean;
  /** Unset for a change within the stage. */
  to?: To;
  /** Makes the new state. A row without it changes nothing, and keeps the rows below from applying. */
  by?(situation: Situation<In<From>>, event: ReleaseEvent & { name: On }): NoInfer<In<To>>;
}

/** Checks a row's functions against its own stages and event, which the table as a whole cannot express. */
function row<From extends Stage, On extends EventName, To extends Stage = From>(definition: Row<From, To, On>): Row {
  return definition as unknown as Row;
}

const STEPPING = ['Stepping'] as const;
const EXITING = ['Exiting'] as const;
const ABORTABLE = ['Stepping', 'Exiting'] as const;
const NOT_ABORTED = ['Clearing', 'Stepping', 'Exiting'] as const;
const RUNNING = [...NOT_ABORTED, 'Aborted'] as const;
const ANY = ['Idle', ...RUNNING] as const;

/** Every way in which a release's state can change. The first row that applies is taken. */
export const TRANSITIONS: readonly Row[] = [
  // A stage has done a part of its work.
  row({ from: ['Clearing'], on: 'Cleared', when: takesNewSetup, by: next.withNewSetup }),
  row({ from: ['Clearing'], when: hasOutdatedFacts }),
  row({ from: ['Clearing'], on: 'Cleared', to: 'Stepping', by: next.startSteps }),
  row({ from: STEPPING, on: 'Initialized', by: (now) => step.atStep(now, 1) }),
  row({ from: STEPPING, on: 'BeforeStepHooksPassed', by: (now) => step.withIsolation(now, needsIsolation(now)) }),
  row({ from: STEPPING, on: 'ServicesReady', by: step.withStepPods }),
  row({ from: STEPPING, on: 'PodsReady', by: step.withStepTraffic }),
  row({ from: STEPPING, on: 'TrafficRouted', by: (now) => step.inState(now, 'StepMetricsAnalysis') }),
  row({ from: STEPPING, on: 'ChecksPassed', by: step.atPause }),
  row({ from: STEPPING, on: 'Approved', by: step.pastPause }),
  row({ from: STEPPING, on: 'PauseOver', by: step.pastPause }),
  row({ from: STEPPING, on: 'StepPassedAlone', by: ({ release }) => ({ ...release, passed: 'Step' as const }) }),
  row({ from: STEPPING, on: 'AllPassedAlone', by: ({ release }) => ({ ...release, passed: 'All' as const }) }),
  row({ from: STEPPING, on: 'StepPassed', by: (now) => step.atStep(now, now.release.step + 1) }),
  row({ from: STEPPING, on: 'StepsPassed', to: 'Exiting', by: next.promote }),
  row({ from: STEPPING, on: 'StepsSkipped', to: 'Exiting', by: next.promote }),
  row({ from: ABORTABLE, on: 'AbortDue', by: next.withAbortCause }),
  row({ from: EXITING, on: 'ResumingWorkload', by: ({ release }) => ({ ...release, workloadResumed: true }) }),
  row({ from: EXITING, on: 'SupersededCleanedUp', by: ({ release }) => ({ ...release, superseded: undefined }) }),
  row({
    from: EXITING,
    on: 'ExitDone',
    when: ({ release }) => release.reason === 'Abort',
    to: 'Aborted',
    by: next.aborted,
  }),
  row({ from: ['Exiting', 'Aborted'], on: 'ExitDone', to: 'Idle', by: () => IDLE }),

  // The workload cannot be read, so it must not be taken for missing.
  row({ from: NOT_ABORTED, when: is.abortedUnseen, to: 'Exiting', by: next.abort }),
  row({ from: ANY, when: is.workloadUnreadable }),

  row({ from: RUNNING, when: is.podHashSeen, by: next.withPodHash }),

  // The workload is not held.
  row({ from: ['Idle'], when: is.leftoversFound, to: 'Exiting', by: next.removeLeftovers }),
  row({ from: RUNNING, when: is.workloadGone, to: 'Exiting', by: next.exiting('WorkloadDeleted') }),
  row({ from: RUNNING, when: is.holdLost, to: 'Exiting', by: next.exiting('Unheld') }),
  row({ from: EXITING, when: is.leftAfterResume, by: next.handBack }),
  row({ from: ANY, when: ({ facts }) => !facts.held }),

  // It is held, and the Rollout is letting go of it.
  row({ from: ['Idle'], when: is.leftHeld }),
  row({ from: ANY, when: is.handingBackOtherRevision, to: 'Clearing', by: next.begin }),
  row({ from: NOT_ABORTED, when: is.handingBack, to: 'Exiting', by: next.handBack }),

  // It is held, and its template says what is wanted.
  row({ from: ANY, when: is.stableUndecided }),
  row({ from: ['Idle'], when: ({ facts }) => facts.hasLeftovers, to: 'Clearing', by: next.begin }),
  row({ from: ['Idle'], to: 'Stepping', by: (now) => next.startSteps({ release: next.begin(now) }) }),
  row({ from: RUNNING, when: is.revertedInBatches, to: 'Clearing', by: next.beginRollbackInBatches }),
  row({ from: RUNNING, when: is.newerTemplate, to: 'Clearing', by: next.begin }),
  row({ from: ['Exiting', 'Aborted'], when: is.exitNoLongerWanted, to: 'Clearing', by: next.begin }),
  row({ from: STEPPING, when: is.podsOfOtherRelease, to: 'Clearing', by: next.begin }),
  row({ from: RUNNING, when: is.stableSeen, by: (now) => next.withStable(now, now.release) }),
  row({ from: EXITING, when: is.revertedDuringAbort }),
  row({ from: RUNNING, when: is.templateReverted, to: 'Exiting', by: next.rollBack }),
  row({ from: EXITING, when: is.abortedAgain, to: 'Aborted', by: next.aborted }),
  row({ from: NOT_ABORTED, when: ({ facts }) => facts.aborted, to: 'Exiting', by: next.abort }),

  // A user steers the steps, or scaling changes what they mean.
  row({ from: STEPPING, when: is.overrideGiven, by: ({ release }) => ({ ...release, overridden: true }) }),
  row({ from: STEPPING, when: is.skipWithdrawn, by: ({ release }) => ({ ...release, passed: undefined }) }),
  row({ from: STEPPING, when: is.baselineMoved, by: step.withBaseline }),
  row({ from: STEPPING, when: mustStartAgain, to: 'Clearing', by: next.startAgain }),
  row({ from: STEPPING, when: is.outsideSteps }),
  row({ from: STEPPING, on: 'Jump', by: (now, jump) => step.atStep(now, jump.step) }),
  row({ from: STEPPING, when: is.stepsEdited, by: (now) => step.atStep(now, stepAfterEdit(now)) }),
  row({ from: STEPPING, when: is.pausesEdited, by: step.withSteps }),
  row({ from: STEPPING, on: 'ApprovedInStatus', when: is.atPause, by: step.pastPause }),
  row({ from: STEPPING, when: is.noStablePodsLeft, by: (now) => step.withIsolation(now, false) }),
];

export interface Transition {
  before: ReleaseState;
  release: ReleaseState;
  /** The event that it has used up, if one caused it. */
  event: ReleaseEvent | undefined;
}

/** The release's next state, or undefined if it is to stay as it is. */
export function transition(situation: Situation, event: ReleaseEvent | undefined): Transition | undefined {
  const before = situation.release;
  const concerns = ({ from, on }: Row): boolean => from.includes(before.stage) && (!on || on === event?.name);
  const taken = TRANSITIONS.find((each) => concerns(each) && (each.when?.(situation) ?? true));
  // Only a row that names an event reads it.
  const release = taken?.by?.(situation, event as never) ?? before;
  return release === before ? undefined : { before, release, event: taken?.on && event };
}
