import type { Duration } from 'luxon';
import type { Wait } from '../effects/outcome.js';
import type { GatedStep } from '../grace/gated-step.js';
import type { EndpointSlice, GatewayClass, Ingress, Service } from '../objects/kinds.js';
import type { KubeObject, ObjectName, ResourceType } from '../objects/object.js';
import type { Write } from '../objects/write.js';
import { ReversiblePatch } from '../undo/reversible-patch.js';
import type { Capabilities, Traffic } from './capabilities.js';
import type { IngressGroup } from './ingress-index.js';
import type { RouteRef } from './route-refs.js';
import type { PatchOwner } from './routing-patch.js';
import type { ScriptCall, ScriptResult, Scripts } from './scripts.js';

/** The Rollout's namespace, as the routing may read it. */
export interface RoutingObjects {
  /** A fault if the route's kind cannot be read, and undefined if the cluster has no such kind. */
  typeOf(ref: RouteRef): ResourceType | Wait | undefined;
  get<T extends KubeObject>(type: ResourceType<T>, name: string): T | undefined;
  /** What Sluice has made for this Rollout. */
  created<T extends KubeObject>(type: ResourceType<T>): T[];
  /** The Ingresses that lead to a Service, whoever made them. */
  ingressesOf(service: string): Ingress[];
  ingressesIn(group: IngressGroup): Ingress[];
  /** The policies that name a Service. */
  policiesOf(service: string): KubeObject[];
  /** For each kind of policy that cannot be read, a sentence that says so. */
  unread: string[];
  /** A Gateway's class, if the Rollout mirrors. `resource` is the route that a fault names. */
  classOf(gateway: ObjectName, resource: string): GatewayClass | Wait | undefined;
  slicesOf(service: Service): EndpointSlice[];
  scripts: Scripts;
  /** By the id under which a decision asked for the call. Undefined until it has been run. */
  resultOf(id: string): ScriptResult | undefined;
}

/** How a route names the stable side and the canary side. */
export interface SideNames {
  namespace: string | undefined;
  stable: string;
  canary: string;
  /** With no canary Service, the Istio subset that stands for one. */
  subset?: string;
}

/** What is known of a route whether or not it exists. */
export interface RouteInput extends PatchOwner {
  /** Its name in status. */
  resource: string;
  objects: RoutingObjects;
  sides: SideNames;
  period: Duration;
}

export interface ProviderInput extends RouteInput {
  type: ResourceType;
  object: KubeObject;
  /** If the canary side does not exist, nothing without our record is ours. */
  canaryExists: boolean;
  /** Whether the canary side selects a pod, whatever its EndpointSlices say so far. */
  canaryHasPods: () => boolean;
  /** A script's result. Until there is one, the decision that asks is dropped. */
  run: (call: ScriptCall) => ScriptResult;
}

/** The canary's place, at weight 0, in a load balancer that registers pods as targets. */
export interface Targets {
  /** How long a pod with no readiness gate takes to get requests, once its Service selects it. */
  readonly registration: Duration;
  /** Gives the canary its place. */
  register(): GatedStep[];
  /** Takes its weight away, and leaves it its place. No step if it has none. */
  withdraw(): GatedStep[];
}

/** One route. Its steps come in the order in which they must run. */
export interface Provider {
  /** Whether the route bears any change of ours. */
  readonly changed: boolean;
  /** Whether a change of ours sends any request to the canary. The user's own rules do not count. */
  readonly feedsCanary: boolean;
  /** The canary's percentage of the workload's requests, read from the route. */
  readonly canaryWeight: number;
  /** What it has made, beside the user's object. */
  readonly created?: KubeObject;
  /** Its change to the user's object, if it edits that in place. */
  readonly patch?: ReversiblePatch;
  /** Why the route cannot be used at all, or cannot express one of these steps. */
  problem(traffic: Traffic[]): Wait | undefined;
  /** What works, but not as its user may think. */
  warnings?(): string[];
  /** Set if its load balancer registers pods as targets. */
  readonly targets?: Targets;
  route(traffic: Traffic): GatedStep[];
  restore(): GatedStep[];
  /** Makes the recorded change again, where `route` is too slow for an admission review or also writes another object. */
  redo?(): Write | undefined;
}

export interface ProviderKind {
  /** How an error names it. */
  title: string;
  scripted?: boolean;
  capabilities: Capabilities;
  open: (input: ProviderInput) => Provider;
}

export const ROUTE = { name: 'RouteTrafficToCanary', action: 'route' };
export const SWITCH = { name: 'FinalisingStepRouteTrafficToNew', action: 'switch' };
export const REGISTER = { name: 'RegisterCanaryTargets', action: 'register' };
export const WITHDRAW = { name: 'WithdrawTrafficFromCanary', action: 'withdraw' };
export const RESTORE = { name: 'FinalisingStepRouteTrafficToStable', action: 'restore', undoes: true };
