import type { Duration } from 'luxon';
import type { Step } from '../api/spec.js';
import type { DesiredTraffic } from '../api/status.js';
import type { Wait } from '../effects/outcome.js';
import type { GatedStep } from '../grace/gated-step.js';
import type { EndpointSlice, Service } from '../objects/kinds.js';
import type { Kind, KubeObject, ResourceType } from '../objects/object.js';
import type { PatchOwner } from '../undo/reversible-patch.js';
import type { ScriptCall, ScriptResult, ScriptSources } from './scripts.js';

export type Traffic = Omit<DesiredTraffic, 'replicas'>;
export type HeaderModifier = NonNullable<Step['requestHeaderModifier']>;

/** The Rollout's namespace, as the routing may read it. */
export interface RoutingObjects {
  /** A fault if the controller may not read the kind, and undefined if the cluster has none. */
  typeOf(kind: Kind): ResourceType | Wait | undefined;
  get<T extends KubeObject>(type: ResourceType<T>, name: string): T | undefined;
  /** What Sluice has made for this Rollout. */
  created<T extends KubeObject>(type: ResourceType<T>): T[];
  slicesOf(service: Service): EndpointSlice[];
  scripts: ScriptSources;
  /** By the id under which a decision asked for the call. Undefined until it has been run. */
  resultOf(id: string): ScriptResult | undefined;
}

/** How a route names the two sides. */
export interface Sides {
  namespace: string | undefined;
  stable: string;
  canary: string;
  /** With no canary Service, the Istio subset that stands for one. */
  subset?: string;
}

export interface ProviderInput extends PatchOwner {
  type: ResourceType;
  /** The grace store's name for it. */
  resource: string;
  object: KubeObject;
  objects: RoutingObjects;
  sides: Sides;
  /** Whether the canary side exists. If not, nothing without our note is ours, whatever it is called. */
  exposed: boolean;
  period: Duration;
  /** A script's result. Until there is one, the decision that asks is dropped. */
  run: (call: ScriptCall) => ScriptResult;
}

/** One route. Its steps come in the order in which they must run. */
export interface Provider {
  /** Whether the route bears any change of ours. */
  readonly borrowed: boolean;
  /** Whether any request is sent to the canary. */
  readonly feedsCanary: boolean;
  /** The canary's percentage of the workload's requests, read from the route. */
  readonly canaryWeight: number;
  /** What it has made, beside the user's object. */
  readonly created?: KubeObject;
  /** Why the route is of no use, or cannot carry one of these. */
  problem(traffic: Traffic[]): Wait | undefined;
  route(traffic: Traffic): GatedStep[];
  restore(): GatedStep[];
}

/** A field of a step, and why a provider cannot express it. */
export type Limit = [field: string, cause: string];

export interface ProviderKind {
  title: string;
  scripted?: boolean;
  /** Whether it can tell the sides apart when they share a Service. */
  sharesService?: boolean;
  /** Whether its change is a route of its own, which may lead to any Service. */
  addsRoute?: boolean;
  limit: (traffic: Traffic) => Limit | undefined;
  open: (input: ProviderInput) => Provider;
}

export const ROUTE = { name: 'RouteTrafficToCanary', action: 'route' };
export const RESTORE = { name: 'FinalisingStepRouteTrafficToStable', action: 'restore', undoes: true };
