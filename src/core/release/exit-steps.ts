import { stableMayBeShort, type PodHash, type Release } from '../api/release.js';
import { progressDeadline } from '../api/rollout.js';
import { NO_PERIOD, overlapping, sideBySide, type GatedStep } from '../grace/gated-step.js';
import { isReady } from '../objects/pods.js';
import { TERMINATION } from '../workloads/termination.js';
import type { Facts } from './facts.js';
import { routesInPeriod } from './overlaps.js';
import { isStableBroken, stableOutage } from './stable-outage.js';
import type { Situation } from './task.js';

type Now = Situation<Release>;

/** One entry of an exit's order. It gives no gated step where it does not apply. */
export type ExitStep = (situation: Now) => GatedStep[];

/** An exit ends even if a gateway has stopped reporting, or a stable pod will not start. */
export function bounded({ rollout }: Facts, steps: GatedStep[] = []): GatedStep[] {
  return steps.map((step) => ({ ...step, timeout: progressDeadline(rollout) }));
}

export const restoreStableService: ExitStep = ({ facts }) => bounded(facts, facts.routing?.unpin());
export const restoreStableServiceBesideRoutes: ExitStep = (now) => {
  const routes = routesInPeriod(now);
  return [...overlapping(routes), ...restoreStableService(now), ...routes];
};
const restoreOwnRoutes: ExitStep = ({ facts }) => bounded(facts, facts.routing?.restore());
const leaveSharedRoute: ExitStep = ({ facts }) => bounded(facts, facts.shared && [facts.shared.leave()]);
/** A promotion leaves the canary its traffic until the end, but only for as long as it has a pod to serve it. */
export const withdrawIfUnserved: ExitStep = (now) => {
  const { facts, release } = now;
  const { routing } = facts;
  if (!routing || routing.serves) return [];
  const switched = routing.splits.filter(({ pinnedTo }) => pinnedTo !== undefined && pinnedTo === release.podHash);
  const unpin = bounded(facts, sideBySide(switched.map((split) => split.unpin())));
  return sideBySide([unpin, routing.feedsCanary ? restoreOwnRoutes(now) : []]);
};

export const restoreRoutes: ExitStep = (now) => sideBySide([restoreOwnRoutes(now), leaveSharedRoute(now)]);
/** Only the finalizer waits past the deadline for a Service that someone else's finalizer holds. */
export const removeCanaryService: ExitStep = ({ facts }) => {
  const steps = facts.routing?.removeCanary() ?? [];
  return facts.deleting ? steps : bounded(facts, steps);
};
export const resumeWorkload: ExitStep = ({ facts }) => [facts.workload.resume()];
/** A Rollout that is letting go does not wait for ever for pods that Kubernetes cannot replace. */
export const promoteWorkload: ExitStep = ({ facts, release }) => {
  const steps = facts.workload.promote(release);
  return facts.leaving ? bounded(facts, steps) : steps;
};
/** A pod that is stuck terminating gets no requests, so only the finalizer waits for it past the deadline. */
export const removeCanaryPods: ExitStep = ({ facts, release }) => {
  const step = facts.workload.removeNewPods(release);
  const evidence = step.needs || facts.deleting ? undefined : step.evidence(0);
  return evidence?.kind === 'wait' && evidence.reason === TERMINATION ? bounded(facts, [step]) : [step];
};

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

/** A canary Deployment that is all that serves must stay until the workload's own pods have taken over. */
export const promoteIfStableIsDown: ExitStep = (now) => {
  const { facts, release } = now;
  if (!facts.workload.newPods(release).some(isReady) || !stableOutage(now)) return [];
  return [...restoreStableService(now), ...promoteWorkload(now)];
};

export function canRestoreStable(now: Now): boolean {
  const { facts, release } = now;
  return (
    facts.held && facts.workload.canRestoreStable(release) && !(release.stage === 'Clearing' && isStableBroken(now))
  );
}

/** Puts the pods that the release replaced back on the stable revision, where the kind of workload allows. */
export const restoreStablePods: ExitStep = (now) => {
  if (!canRestoreStable(now)) return [];
  return now.facts.deleting ? bounded(now.facts, removeCanaryPods(now)) : removeCanaryPods(now);
};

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
