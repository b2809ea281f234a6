import { exitOf, type Release } from '../api/release.js';
import type { ExitReason } from '../api/status.js';
import { hasWholeSides } from '../api/whole-sides.js';
import type { GatedStep } from '../grace/gated-step.js';
import { UNPIN } from '../traffic/services/service-split.js';
import type { Placement } from '../workloads/workload-style.js';
import {
  awaitStablePods,
  pinIfNewPodsStay,
  promoteIfStableIsDown,
  promoteWorkload,
  removeCanaryPods,
  removeCanaryService,
  removeRouting,
  restoreRoutes,
  restoreStablePods,
  restoreStableService,
  restoreStableServiceBesideRoutes,
  resumeWorkload,
  scaleUpStable,
  unpinUnlessNewPodsStay,
  withdrawIfUnserved,
  type ExitStep,
} from './exit-steps.js';
import { takesNewSetup } from './machine/edits.js';
import type { Situation } from './task.js';
import {
  drainToPromoted,
  drainToStable,
  isSwitchedForPromotion,
  switchBack,
  switchStableService,
  switchToNew,
  switchToPromoted,
} from './whole-sides.js';

/** `Clearing` is what a new release removes of the one before, which has no exit of its own. */
type Exits = Record<ExitReason | 'Clearing', ExitStep[]>;

function handBack(order: ExitStep[]): Pick<Exits, 'Deleted' | 'Disabled' | 'Bypassed' | 'ScaledToZero'> {
  return { Deleted: order, Disabled: order, Bypassed: order, ScaledToZero: order };
}

// Kubernetes is already replacing the pods that the stable Service is pinned to, so the pin goes first.
const CATCH_UP = [
  restoreStableService,
  restoreRoutes,
  awaitStablePods,
  removeCanaryService,
  removeCanaryPods,
  resumeWorkload,
];

const REMOVE_SECOND = [awaitStablePods, drainToStable, removeCanaryPods];

const SECOND_WORKLOAD: Exits = {
  // The workload is promoted while the canary still has its traffic: if the promoted pods fail, the canary serves on.
  Success: [
    withdrawIfUnserved,
    restoreStableServiceBesideRoutes,
    promoteWorkload,
    restoreRoutes,
    removeCanaryService,
    removeCanaryPods,
  ],
  // The stable Service is unpinned only once no new pod is left for it to select.
  Rollback: [switchBack, restoreRoutes, resumeWorkload, ...REMOVE_SECOND, restoreStableService, removeCanaryService],
  Abort: [switchBack, restoreRoutes, ...REMOVE_SECOND, restoreStableService, removeCanaryService],
  Clearing: [switchBack, restoreRoutes, ...REMOVE_SECOND],
  ...handBack([
    promoteIfStableIsDown,
    switchBack,
    restoreRoutes,
    drainToStable,
    removeCanaryPods,
    restoreStableService,
    removeCanaryService,
    resumeWorkload,
  ]),
  WorkloadDeleted: [restoreRoutes, removeCanaryPods, restoreStableService, removeCanaryService],
  Unheld: CATCH_UP,
  Leftovers: CATCH_UP,
};

// The canary serves every request while Kubernetes replaces the workload's pods, and then those do while it goes.
const WHOLE_SECOND_WORKLOAD: Exits = {
  ...SECOND_WORKLOAD,
  Success: [
    withdrawIfUnserved,
    switchToNew,
    switchStableService,
    promoteWorkload,
    switchToPromoted,
    restoreRoutes,
    drainToPromoted,
    removeCanaryPods,
    restoreStableService,
    removeCanaryService,
  ],
};

const IN_PLACE: Exits = {
  Success: [withdrawIfUnserved, restoreStableServiceBesideRoutes, promoteWorkload, restoreRoutes, removeCanaryService],
  // The pods go back under the hold, because Kubernetes alone may wait for ever on one that is broken.
  Rollback: [
    scaleUpStable,
    restoreRoutes,
    restoreStablePods,
    resumeWorkload,
    restoreStableService,
    removeCanaryService,
  ],
  Abort: [
    pinIfNewPodsStay,
    scaleUpStable,
    restoreRoutes,
    restoreStablePods,
    unpinUnlessNewPodsStay,
    removeCanaryService,
  ],
  Clearing: [scaleUpStable, restoreRoutes, restoreStablePods],
  ...handBack([removeRouting, resumeWorkload]),
  WorkloadDeleted: [removeRouting],
  Unheld: [removeRouting, resumeWorkload],
  Leftovers: [removeRouting, resumeWorkload],
};

// The stable side is whole, so traffic returns to it at once.
const BACK_TO_STABLE = [switchBack, restoreRoutes, drainToStable, restoreStablePods];

const SURGE: Exits = {
  ...IN_PLACE,
  Success: [
    withdrawIfUnserved,
    switchToNew,
    switchStableService,
    promoteWorkload,
    restoreStableService,
    restoreRoutes,
    removeCanaryService,
  ],
  Rollback: [...BACK_TO_STABLE, resumeWorkload, restoreStableService, removeCanaryService],
  Abort: [...BACK_TO_STABLE, restoreStableService, removeCanaryService],
  Clearing: BACK_TO_STABLE,
};

/** The order depends on where the workload puts its new pods, and not on its kind. */
export const EXITS: Record<Placement, Exits> = { secondWorkload: SECOND_WORKLOAD, inPlace: IN_PLACE, surge: SURGE };

function orderOf(situation: Situation<Release>): ExitStep[] {
  const { facts, release } = situation;
  const { placement } = facts.workload.style;
  const switched = isSwitchedForPromotion(situation);
  const whole = placement === 'secondWorkload' && (switched || hasWholeSides(facts.rollout));
  const exit = exitOf(release) ?? 'Clearing';
  // From there, the rest of the promotion is the one way to let go that loses no request.
  return (whole ? WHOLE_SECOND_WORKLOAD : EXITS[placement])[switched && exit === facts.leaving ? 'Success' : exit];
}

export function exitSteps(situation: Situation<Release>): GatedStep[] {
  // The next release would otherwise take over the pin and the canary Service.
  const rest =
    !exitOf(situation.release) && takesNewSetup(situation) ? [restoreStableService, removeCanaryService] : [];
  const steps = [...orderOf(situation), ...rest].flatMap((entry) => entry(situation));
  // A Service that could not be switched has been restored in that step's place.
  const first = (step: GatedStep): GatedStep | undefined =>
    steps.find(({ name, resource }) => name === step.name && resource === step.resource);
  return steps.filter((step) => step.name !== UNPIN.name || first(step) === step);
}
