import type { ExitReason, Position } from '../api/status.js';
import type { Style } from '../api/workload-kinds.js';
import type { GatedStep } from '../grace/gated-step.js';
import type { Context } from './context.js';
import {
  awaitStablePods,
  pinIfStranded,
  promoteWorkload,
  regrowStable,
  removeCanaryPods,
  removeCanaryService,
  removeRouting,
  restoreRoutes,
  restoreStableService,
  resumeWorkload,
  retreat,
  switchToNew,
  unpinUnlessStranded,
  type Part,
} from './exit-parts.js';

type Exits = Record<ExitReason, Part[]>;

function handBack(order: Part[]): Pick<Exits, 'Deleted' | 'Disabled' | 'Bypassed' | 'ScaledToZero'> {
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

const CANARY: Exits = {
  // The workload is promoted while the canary still has its traffic: if the promoted pods fail, the canary serves on.
  Success: [restoreStableService, promoteWorkload, restoreRoutes, removeCanaryService, removeCanaryPods],
  // The stable Service is unpinned only once no new pod is left for it to select.
  Rollback: [
    restoreRoutes,
    resumeWorkload,
    awaitStablePods,
    removeCanaryPods,
    restoreStableService,
    removeCanaryService,
  ],
  Abort: [restoreRoutes, awaitStablePods, removeCanaryPods, restoreStableService, removeCanaryService],
  Restart: [restoreRoutes, awaitStablePods, removeCanaryPods],
  ...handBack([restoreRoutes, removeCanaryPods, restoreStableService, removeCanaryService, resumeWorkload]),
  WorkloadDeleted: [restoreRoutes, removeCanaryPods, restoreStableService, removeCanaryService],
  Unheld: CATCH_UP,
  Leftovers: CATCH_UP,
};

const PARTITION: Exits = {
  Success: [restoreStableService, promoteWorkload, restoreRoutes, removeCanaryService],
  // The pods go back under the hold: natively, a StatefulSet would wait for ever on one that is broken.
  Rollback: [regrowStable, restoreRoutes, retreat, resumeWorkload, restoreStableService, removeCanaryService],
  Abort: [pinIfStranded, regrowStable, restoreRoutes, retreat, unpinUnlessStranded, removeCanaryService],
  Restart: [regrowStable, restoreRoutes, retreat],
  ...handBack([removeRouting, resumeWorkload]),
  WorkloadDeleted: [removeRouting],
  Unheld: [removeRouting, resumeWorkload],
  Leftovers: [removeRouting, resumeWorkload],
};

// The stable side is whole, so traffic returns to it at once.
const BLUE_GREEN: Exits = {
  ...PARTITION,
  Success: [switchToNew, ...PARTITION.Success],
  Rollback: [restoreRoutes, retreat, resumeWorkload, restoreStableService, removeCanaryService],
  Abort: [restoreRoutes, retreat, restoreStableService, removeCanaryService],
  Restart: [restoreRoutes, retreat],
};

export const EXITS: Record<Style, Exits> = { canary: CANARY, partition: PARTITION, blueGreen: BLUE_GREEN };

export function exitSteps(context: Context, position: Position, exit: ExitReason): GatedStep[] {
  return EXITS[context.workload.style.style][exit].flatMap((part) => part(context, position));
}
