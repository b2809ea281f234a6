import { checksAt } from '../analysis/plan.js';
import { stepPositionOf, type Release, type Stepping } from '../api/release.js';
import { groupNameOf, hooksOf } from '../api/rollout.js';
import type { StepState } from '../api/status.js';
import { hasWholeSides } from '../api/whole-sides.js';
import type { GatedStep } from '../grace/gated-step.js';
import { currentStep, hasNoPause, isLastStep } from './current-step.js';
import type { Situation } from './task.js';

// The two grace periods that can run beside the wait after them, because nothing in that wait depends on them.

const BEFORE_PODS: StepState[] = ['BeforeStepUpgrade', 'StepUpgrade'];

/** Whether the pin's period may run while the first new pods start, and beside the canary Service's. */
export function pinOverlaps({ facts: { routing, shared }, release: { state, desired } }: Situation<Stepping>): boolean {
  const early = BEFORE_PODS.includes(state) || (state === 'StepTrafficRouting' && desired.traffic !== undefined);
  if (!routing || shared || !early || routing.feedsCanary) return false;
  return routing.splits.every((split) => split.keepsNewPodsOut?.());
}

/** Whether the promotion follows the last step's traffic at once, so that nothing observes or waits on that traffic. */
export function routeOverlaps(situation: Situation<Stepping>): boolean {
  const { facts, release } = situation;
  const { rollout, workload, snapshot } = facts;
  if (!isLastStep(situation) || BEFORE_PODS.includes(release.state)) return false;
  const pauses = facts.paused || !(hasNoPause(situation) || currentStep(situation).pause?.duration === 0);
  const judged = checksAt(rollout, release.step, snapshot.presets).length > 0 || hooksOf(rollout).length > 0;
  const awaitsOthers = rollout.inForce ?? groupNameOf(rollout) ?? facts.shared;
  // Those promotions begin with another change to the routes.
  const switches = hasWholeSides(rollout) || workload.style.placement === 'surge';
  return !pauses && !judged && !awaitsOthers && !switches;
}

/** The last step's changes to the routes of which only the period is left. */
export function routesInPeriod({ facts: { routing }, release, records }: Situation<Release>): GatedStep[] {
  const { traffic } = stepPositionOf(release).desired;
  const incomplete = records.grace.entries.filter(({ completed }) => !completed);
  if (!traffic || !incomplete.some(({ resource }) => routing?.routeResources.includes(resource))) return [];
  return (routing?.route(traffic) ?? []).filter(
    (step) =>
      incomplete.some(({ resource, action }) => resource === step.resource && action === step.action) &&
      !step.needs &&
      step.evidence(step.generation ?? 0).kind === 'holds',
  );
}
