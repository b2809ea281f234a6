import type { Duration } from 'luxon';
import type { Wait } from '../../effects/outcome.js';
import type { GatedStep } from '../../grace/gated-step.js';
import type { Pod } from '../../objects/kinds.js';
import type { KubeObject, Labels } from '../../objects/object.js';
import { ReversiblePatch } from '../../undo/reversible-patch.js';
import type { RoutingObjects, SideNames } from '../provider.js';
import type { PatchOwner } from '../routing-patch.js';

export interface WorkloadPods {
  pods: Pod[];
  /** The label that names a pod's revision. */
  hashLabel: string;
  /** Those of its pod template. */
  labels: Labels | undefined;
  /** Those that are ready, and about to be evicted or scaled away. */
  leaving: Pod[];
}

/** For a Routing that is asked only about its Services and routes. */
export const NO_PODS: WorkloadPods = { leaving: [], pods: [], hashLabel: '', labels: undefined };

export interface ServiceSplitInput extends PatchOwner {
  objects: RoutingObjects;
  workload: WorkloadPods;
  period: Duration;
  /** How much longer its load balancers take to send requests to a pod that has no readiness gate. */
  registration: () => Duration;
}

/** Turns the labels that select the workload's pods into those that select the release's. */
export type Narrowing = (selector: Labels) => Labels;

/** One of the user's Services, and how its pods are told apart into a stable side and a canary side. */
export interface ServiceSplit {
  readonly sides: SideNames;
  /** The names of the two sides in status. */
  readonly stableResource: string;
  readonly canaryResource: string;
  /** Whether we have limited the stable side to one revision's pods, and that revision's hash. */
  readonly pinned: boolean;
  readonly pinnedTo: string | undefined;
  /** Whether the pin is known to keep out a pod that is created now, however late the proxy is. */
  readonly keepsNewPodsOut?: () => boolean;
  /** The labels that the canary side selects, if there is one. */
  readonly canaryLabels: Labels | undefined;
  /** Whether requests sent to the canary side now would be served. */
  readonly serves: boolean;
  readonly created?: KubeObject;
  /** Its changes to the user's objects. */
  readonly patches: ReversiblePatch[];
  problem: (podLabels: Labels | undefined) => Wait | undefined;
  /** Why the canary side could not serve the routes as the stable side does. */
  unfit: () => Wait | undefined;
  warnings?: () => string[];
  /** Whether the stable side takes pods with these labels, when it is not pinned. */
  takes: (podLabels: Labels | undefined) => boolean;
  /** Whether a pin would cut such pods off. */
  excludes: (podLabels: Labels | undefined) => boolean;
  lacksEndpoints: (narrow: Narrowing, needed: number) => Wait | undefined;
  pin: (revision: string) => GatedStep[];
  unpin: () => GatedStep[];
  /** Creates the canary side: a Service, or an Istio subset. */
  createCanary: (narrow: Narrowing) => GatedStep[];
  /** Lets a canary Service select that revision's pods in place of the release's. */
  drainCanary?: (revision: string) => GatedStep[];
  /** Removes the canary side. */
  removeCanary: () => GatedStep[];
}

export const PIN = { name: 'PinStableService', action: 'pin' };
export const UNPIN = { name: 'RestoreStableService', action: 'restore', undoes: true };
export const CREATE_CANARY = { name: 'CreateCanaryService', action: 'expose' };
export const REMOVE_CANARY = { name: 'RemoveCanaryService', action: 'delete', undoes: true };
export const DRAIN_CANARY = { name: 'DrainCanaryService', action: 'drain' };
// Three more pins: to the release's pods, to those that a promotion has made, and back to the stable ones.
export const SWITCH_SERVICE = { name: 'SwitchStableService', action: 'switch' };
export const SWITCH_TO_PROMOTED = { name: 'SwitchStableServiceToPromoted', action: 'promote' };
export const SWITCH_BACK = { name: 'SwitchStableServiceBack', action: 'return' };
