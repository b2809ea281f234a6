import { progressDeadline } from '../api/rollout.js';
import type { Position } from '../api/status.js';
import { NO_PERIOD, sideBySide, type GatedStep } from '../grace/gated-step.js';
import { isReady } from '../objects/pods.js';
import { CanaryDeployment } from '../workloads/canary-deployment.js';
import type { Context } from './context.js';
import { leaveReason } from './lifecycle.js';

/** One entry of an exit's order. It gives no step where it does not apply. */
export type Part = (context: Context, position: Position) => GatedStep[];

function bounded({ rollout }: Context, steps: GatedStep[]): GatedStep[] {
  return steps.map((step) => ({ ...step, patience: progressDeadline(rollout) }));
}

/** A gateway that has stopped reporting, or a stable pod that will not start, must not hold a finalizer for ever. */
function boundedIfDeleting(context: Context, steps: GatedStep[]): GatedStep[] {
  return context.deleting ? bounded(context, steps) : steps;
}

/** Whether stable pods were failing before this release began. Waiting for more of them would block the fix. */
function isStableBroken({ workload }: Context, { stableRevision, startedAt }: Position): boolean {
  const pods = workload.podsOf(stableRevision);
  return (
    !pods.some(isReady) &&
    pods.some(({ metadata }) => Date.parse(metadata.creationTimestamp ?? '') < Date.parse(startedAt) - 1000)
  );
}

export const restoreStableService: Part = (context) => boundedIfDeleting(context, context.routing?.unpin() ?? []);
const restoreOwnRoutes: Part = (context) => boundedIfDeleting(context, context.routing?.restore() ?? []);
const leaveSharedRoute: Part = (context) => boundedIfDeleting(context, context.shared ? [context.shared.leave()] : []);
export const restoreRoutes: Part = (context, position) =>
  sideBySide([restoreOwnRoutes(context, position), leaveSharedRoute(context, position)]);
export const removeCanaryService: Part = ({ routing }) => routing?.withdraw() ?? [];
export const resumeWorkload: Part = ({ workload }) => [workload.resume()];
export const promoteWorkload: Part = ({ workload }, position) => workload.promote(position);
export const removeCanaryPods: Part = ({ workload }, position) => [workload.retreat(position)];

/** For a step with neither traffic nor matches: the new pods take their share through the stable Service. */
export const clearRouting: Part = (context, position) =>
  [restoreStableService, restoreOwnRoutes, removeCanaryService].flatMap((part) => part(context, position));
export const removeRouting: Part = (context, position) =>
  [restoreStableService, restoreRoutes, removeCanaryService].flatMap((part) => part(context, position));

/** A native update can leave the canary's pods the only ones that serve. A stable side that stays broken is not waited for. */
export const awaitStablePods: Part = (context, { stableMayBeShort }) => {
  const { workload, routing } = context;
  if (!stableMayBeShort || !(workload instanceof CanaryDeployment)) return [];
  return bounded(context, [{ ...workload.awaitOwnPods(), period: routing?.period ?? NO_PERIOD }]);
};

function canRegrow(context: Context, position: Position): boolean {
  return (
    context.held &&
    context.workload.canRetreat(position) &&
    !(position.exit === 'Restart' && isStableBroken(context, position))
  );
}

/** Puts the pods that the release replaced back on the stable revision, where the kind of workload allows. */
export const retreat: Part = (context, position) =>
  canRegrow(context, position) ? boundedIfDeleting(context, removeCanaryPods(context, position)) : [];

/** Hands weight back to a shrunken stable side as it regrows, until all but one of its pods are ready. */
export const regrowStable: Part = (context, position) => {
  const { routing, workload } = context;
  const weight = routing?.canaryWeight;
  if (!routing?.serves || !weight || !canRegrow(context, position) || isStableBroken(context, position)) return [];
  const missing = workload.replicas - workload.podsOf(position.stableRevision).filter(isReady).length;
  const serving = routing.splits[0]?.exposed?.[workload.style.hashLabel];
  if (missing <= 1 || serving === position.stableRevision) return [];
  const lowered = routing.route({ weight: Math.min(weight, Math.ceil((100 * missing) / workload.replicas)) });
  // A route that cannot take a lower weight must not keep the traffic from leaving altogether.
  if (lowered.some(({ needs }) => needs && !('verb' in needs))) return [];
  return bounded(context, [...lowered, workload.retreat(position, serving)]);
};

/** If an abort leaves new pods running, the pin keeps traffic off them for as long as the Rollout is in charge. */
function staysPinned(context: Context, position: Position): boolean {
  const { workload } = context;
  return !leaveReason(context) && !workload.canRetreat(position) && workload.podsOf(position.stableRevision).length > 0;
}

export const pinIfStranded: Part = (context, position) =>
  context.routing && position.stableRevision && staysPinned(context, position)
    ? context.routing.pin(position.stableRevision)
    : [];

export const unpinUnlessStranded: Part = (context, position) =>
  staysPinned(context, position) ? [] : restoreStableService(context, position);

/** Brings the new side to full size and gives it all traffic. Once the workload is resumed, that is behind us. */
export const switchToNew: Part = ({ workload, routing, held }, position) => {
  if (!held) return [];
  const full = workload.scale(position, '100%');
  if (!routing || !position.traffic) return [full];
  const all = routing
    .route({ weight: 100 })
    .map((step) => ({ ...step, name: 'FinalisingStepRouteTrafficToNew', action: 'switch' }));
  return [full, ...routing.expose(workload.canarySelector.bind(workload, position)), ...all];
};
