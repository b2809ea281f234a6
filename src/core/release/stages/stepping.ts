import { describeErrors } from '../../api/field-error.js';
import type { Stepping } from '../../api/release.js';
import { hooksOf, stepsOf } from '../../api/rollout.js';
import type { StepState } from '../../api/status.js';
import { positionErrors } from '../../api/validate-status.js';
import { fault, type Wait } from '../../effects/outcome.js';
import { sideBySide } from '../../grace/gated-step.js';
import { SERVICES } from '../../objects/kinds.js';
import { resourceId } from '../../objects/object.js';
import { UNFIT } from '../../traffic/routing.js';
import { awaitChecks, ensureChecks } from '../checks.js';
import { isApproved, isLastStep, needsIsolation, pauseWait } from '../current-step.js';
import { awaitGroup, awaitGroupBeforeStep } from '../group/waiting.js';
import { passBeforeTraffic, requireStablePod } from '../hooks/before-traffic.js';
import { continueRounds, startRounds } from '../hooks/during-step.js';
import { jobProblem } from '../hooks/jobs.js';
import { passHooks } from '../hooks/points.js';
import { raise } from '../machine/events.js';
import { stableOf } from '../machine/stable.js';
import { skipsSteps } from '../machine/triggers.js';
import { labelAlreadyUpdatedPods } from '../pod-labels.js';
import { SERVICE_SHARED, setupProblem, unlessPaused } from '../problems.js';
import { awaitWindow, awaitWindowFor } from '../schedule.js';
import { gated, inOrder, onlyIf, whileWaiting, withWakeUp, type Task } from '../task.js';
import {
  ensureDesired,
  ensureIsolation,
  ensurePods,
  ensureRegistered,
  ensureTraffic,
  failOverToCanary,
  withdrawUnservedTraffic,
} from './desired.js';
import { isScaledDown, restWhileScaledDown } from './scaled-down.js';

/**
 * A Service that has been pointed elsewhere, or that may not be pinned, must work as its user wrote it. So must a route
 * whose canary would not be treated as the stable side is.
 */
function undoUnfit({ reason, resource }: Wait): Task<Stepping> {
  return gated(({ facts: { routing } }) => {
    if (!routing?.hasLeftovers) return [];
    if (UNFIT.includes(reason)) return routing.restore();
    const split = routing.splits.find(({ sides }) => resourceId(SERVICES, sides.stable) === resource);
    const unfit = ['ServiceSelector', SERVICE_SHARED].includes(reason);
    return unfit && split ? sideBySide([split.unpin(), routing.restore()]) : [];
  });
}

const requireSetup: Task<Stepping> = (situation) => {
  const { facts, release } = situation;
  const stable = stableOf(situation);
  const errors = [...positionErrors(release, stepsOf(facts.rollout).length)];
  const message = `${describeErrors(errors)}; abort the release, or revert the template`;
  const outOfRange = errors.length > 0 ? fault('InvalidStatus', facts.resource, message) : undefined;
  const problem = setupProblem(facts, release.state === 'Initializing') ?? outOfRange;
  if (problem) return whileWaiting(() => ({ outcome: problem }), undoUnfit(problem))(situation);
  return { outcome: stable?.kind === 'stable' ? undefined : stable };
};

const awaitPause: Task<Stepping> = (situation) => {
  const outcome = pauseWait(situation);
  if (!outcome) return raise(isApproved(situation) ? 'Approved' : 'PauseOver')();
  return withWakeUp(situation, outcome);
};

/** From its traffic on, a step is kept in place, and is measured even while `spec.strategy.paused` is set. */
const stayInPlace = inOrder(ensureDesired, ensureChecks, startRounds, unlessPaused);

/** A member's hooks come before its group's wait, so that none begins its promotion while another's can still fail. */
const beforePromotion = inOrder(awaitWindow, passHooks('BeforePromotion'), awaitGroup('All'));

const leaveStep = inOrder<Stepping>(
  stayInPlace,
  // An edit to a policy may have put a check in the place of what held the step before.
  onlyIf(({ facts }) => facts.rollout.inForce !== undefined, awaitChecks),
  passHooks('AfterStep'),
  onlyIf(isLastStep, inOrder(beforePromotion, raise('StepsPassed'))),
  awaitWindowFor(1),
  awaitGroup('Step'),
  raise('StepPassed'),
);

/** A step puts its Services, pods and traffic in place, in that order. Meanwhile, what the step before set up is kept. */
const STATES: Record<StepState, Task<Stepping>> = {
  Initializing: inOrder(
    ({ facts }) => ({ outcome: jobProblem(facts) }),
    awaitWindow,
    onlyIf(({ facts }) => hooksOf(facts.rollout, 'BeforeRelease').length > 0, unlessPaused),
    passHooks('BeforeRelease'),
    labelAlreadyUpdatedPods,
    raise('Initialized'),
  ),
  BeforeStepUpgrade: inOrder(
    whileWaiting(
      inOrder(unlessPaused, awaitWindowFor(0), awaitGroupBeforeStep, passHooks('BeforeStep')),
      ensureDesired,
    ),
    requireStablePod,
    onlyIf((now) => now.release.desired.isolated !== needsIsolation(now), raise('BeforeStepHooksPassed')),
    ensureIsolation,
    raise('ServicesReady'),
  ),
  StepUpgrade: inOrder(
    whileWaiting(unlessPaused, ensureDesired),
    ensureIsolation,
    ensureRegistered,
    whileWaiting(ensurePods, ensureTraffic),
    whileWaiting(awaitWindowFor(0), ensureTraffic),
    passBeforeTraffic,
    raise('PodsReady'),
  ),
  // With checks, `ensureChecks` has raised TrafficRouted by then.
  StepTrafficRouting: inOrder(stayInPlace, raise('ChecksPassed')),
  StepMetricsAnalysis: inOrder(stayInPlace, awaitChecks, raise('ChecksPassed')),
  StepPaused: inOrder(stayInPlace, awaitPause),
  StepReady: leaveStep,
  Completed: leaveStep,
};

const beforeRelease = onlyIf<Stepping>(({ release }) => release.state === 'Initializing', passHooks('BeforeRelease'));

/** What comes first in every state. */
const keepServing = inOrder<Stepping>(
  onlyIf((now) => !isScaledDown(now), withdrawUnservedTraffic),
  requireSetup,
  onlyIf(isScaledDown, restWhileScaledDown),
  failOverToCanary,
);

/**
 * The steps' checks and hooks are skipped with them. The release's own hooks are not, nor are its windows and its
 * group. Those can take days, so the step that it is at is kept in place meanwhile.
 */
const skipSteps = inOrder(
  whileWaiting(inOrder(awaitWindow, beforeRelease, beforePromotion), inOrder(keepServing, ensureDesired)),
  raise('StepsSkipped'),
);

export const stepping = inOrder<Stepping>(onlyIf(skipsSteps, skipSteps), keepServing, continueRounds, (now) =>
  STATES[now.release.state](now),
);
