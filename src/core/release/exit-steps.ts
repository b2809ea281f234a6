import { stableMayBeShort, stepPositionOf, type PodHash, type Release } from '../api/release.js';
import { progressDeadline } from '../api/rollout.js';
import { NO_PERIOD, sideBySide, type GatedStep } from '../grace/gated-step.js';
import { isReady } from '../objects/pods.js';
import type { Facts } from './facts.js';
import type { Situation } from './task.js';

type Now = Situation<Release>;

/** One entry of an exit's order. It gives no gated step where it does not apply. */
export type ExitStep = (situation: Now) => GatedStep[];

function bounded({ rollout }: Facts, steps: GatedStep[]): GatedStep[] {
  return steps.map((step) => ({ ...step, timeout: progressDeadline(rollout) }));
}

/** A gateway that has stopped reporting, or a stable pod that will not start, must not hold a finalizer for ever. */
function boundedIfDeleting(facts: Facts, steps: GatedStep[] = []): GatedStep[] {
  return facts.deleting ? bounded(facts, steps) : steps;
}

export const restoreStableService: ExitStep = ({ facts }) => boundedIfDeleting(facts, facts.routing?.unpin());
const restoreOwnRoutes: ExitStep = ({ facts }) => boundedIfDeleting(facts, facts.routing?.restore());
const leaveSharedRoute: ExitStep = ({ facts }) => boundedIfDeleting(facts, facts.shared && [facts.shared.leave()]);
export const restoreRoutes: ExitStep = (now) => sideBySide([restoreOwnRoutes(now), leaveSharedRoute(now)]);
export const removeCanaryService: ExitStep = ({ facts }) => facts.routing?.removeCanary() ?? [];
export const resumeWorkload: ExitStep = ({ facts }) => [facts.workload.resume()];
export const promoteWorkload: ExitStep = ({ facts, release }) => facts.workload.promote(release);
export const removeCanaryPods: ExitStep = ({ facts, release }) => [facts.workload.removeNewPods(release)];

/** For a step with neither traffic nor matches: the new pods take their share through the stable Service. */
export const clearRouting: ExitStep = (now) =>
  [restoreStableService, restoreOwnRoutes, removeCanaryService].flatMap((entry) => entry(now));
export const removeRouting: ExitStep = (now) =>
  [restoreStableService, restoreRoutes, removeCanaryService].flatMap((entry) => entry(now));

/** An update by Kubernetes can leave the new pods the only ones that serve. A stable side that stays broken is given up on. */
export const awaitStablePods: ExitStep = ({ facts, release }) => {
  if (!stableMayBeShort(release)) return [];
  const period = facts.routing?.period ?? NO_PERIOD;
  const step = facts.workload.awaitOwnPods?.();
  return step ? bounded(facts, [{ ...step, period }]) : [];
};

/** Whether stable pods were failing before this release began. Waiting for more of them would block the fix. */
function isStableBroken({ facts, release }: Now): boolean {
  const pods = facts.workload.podsOf(release.stablePodHash);
  // Creation times have no milliseconds.
  const before = Date.parse(release.startedAt) - 1000;
  return !pods.some(isReady) && pods.some(({ metadata }) => Date.parse(metadata.creationTimestamp ?? '') < before);
}

function canRestoreStable(now: Now): boolean {
  const { facts, release } = now;
  return (
    facts.held && facts.workload.canRestoreStable(release) && !(release.stage === 'Clearing' && isStableBroken(now))
  );
}

/** Puts the pods that the release replaced back on the stable revision, where the kind of workload allows. */
export const restoreStablePods: ExitStep = (now) =>
  canRestoreStable(now) ? boundedIfDeleting(now.facts, removeCanaryPods(now)) : [];

/** Hands weight back to a stable side that the steps have shrunk, as its pods return, until all but one are ready. */
export const scaleUpStable: ExitStep = (now) => {
  const { facts, release } = now;
  const { routing, workload } = facts;
  const weight = routing?.canaryWeight;
  if (!routing?.serves || !weight || !canRestoreStable(now) || isStableBroken(now)) return [];
  const missing = workload.replicas - workload.podsOf(release.stablePodHash).filter(isReady).length;
  const serving = routing.splits[0]?.canaryLabels?.[workload.style.hashLabel] as PodHash | undefined;
  if (missing <= 1 || serving === release.stablePodHash) return [];
  const lowered = routing.route({ weight: Math.min(weight, Math.ceil((100 * missing) / workload.replicas)) });
  // A route that cannot take a lower weight must not keep the traffic from leaving altogether.
  if (lowered.some(({ needs }) => needs && !('verb' in needs))) return [];
  return bounded(facts, [...lowered, workload.removeNewPods(release, serving)]);
};

/** If an abort leaves new pods running, the pin keeps traffic off them for as long as the Rollout is in charge. */
function staysPinned({ facts: { workload, leaving }, release }: Now): boolean {
  return !leaving && !workload.canRestoreStable(release) && workload.podsOf(release.stablePodHash).length > 0;
}

export const pinIfNewPodsStay: ExitStep = (now) => {
  const { stablePodHash } = now.release;
  return (stablePodHash && staysPinned(now) ? now.facts.routing?.pin(stablePodHash) : undefined) ?? [];
};

export const unpinUnlessNewPodsStay: ExitStep = (now) => (staysPinned(now) ? [] : restoreStableService(now));

/** Brings the new side to full size and gives it all traffic. Once the workload is resumed, that is behind us. */
export const switchToNew: ExitStep = ({ facts: { workload, routing, held }, release }) => {
  if (!held) return [];
  const full = workload.scale(release, { replicas: '100%' });
  if (!routing || !stepPositionOf(release).desired.traffic) return [full];
  const all = routing
    .route({ weight: 100 })
    .map((step) => ({ ...step, name: 'FinalisingStepRouteTrafficToNew', action: 'switch' }));
  return [full, ...routing.createCanary(workload.canarySelector.bind(workload, release)), ...all];
};
