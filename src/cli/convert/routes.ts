import type { RoutingSpec } from '../../core/api/spec.js';
import type { Kind } from '../../core/objects/object.js';

export const GRACE_PERIOD_SECONDS = 3;

export const VIRTUAL_SERVICE = { apiVersion: 'networking.istio.io/v1beta1', kind: 'VirtualService' };
export const DESTINATION_RULE = { apiVersion: VIRTUAL_SERVICE.apiVersion, kind: 'DestinationRule' };
export const TRAEFIK_SERVICE = { apiVersion: 'traefik.io/v1alpha1', kind: 'TraefikService' };
export const APISIX_ROUTE = { apiVersion: 'apisix.apache.org/v2', kind: 'ApisixRoute' };

/** An entry of `trafficRoutings`, but for its Services. */
export type Route = Partial<Omit<RoutingSpec, 'canaryService'>>;

export function customRoute(type: Kind, names: string[]): Route {
  return { customNetworkRefs: names.map((name) => ({ ...type, name })) };
}
