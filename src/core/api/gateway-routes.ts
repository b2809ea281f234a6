import { GRPC_ROUTES, HTTP_ROUTES, TCP_ROUTES, TLS_ROUTES, type HttpRoute } from '../objects/kinds.js';
import { groupOf, sameKind, type Kind, type ResourceType } from '../objects/object.js';
import type { RoutingSpec } from './spec.js';

export type GatewayField = keyof NonNullable<RoutingSpec['gateway']>;

interface GatewayRouteKind {
  field: GatewayField;
  type: ResourceType<HttpRoute>;
  /** For clusters whose Gateway API does not have the kind in v1, newest first. Its rules are the same in each. */
  olderVersions: string[];
}

/** The kinds that `gateway` can name. */
export const GATEWAY_ROUTES: GatewayRouteKind[] = [
  { field: 'httpRouteName', type: HTTP_ROUTES, olderVersions: [] },
  { field: 'grpcRouteName', type: GRPC_ROUTES, olderVersions: [] },
  { field: 'tcpRouteName', type: TCP_ROUTES, olderVersions: ['v1alpha2'] },
  { field: 'tlsRouteName', type: TLS_ROUTES, olderVersions: ['v1alpha3', 'v1alpha2'] },
];

export const GATEWAY_ROUTE_TYPES = GATEWAY_ROUTES.map(({ type }) => type);

export function gatewayRouteKind(kind: Kind): GatewayRouteKind | undefined {
  return GATEWAY_ROUTES.find(({ type }) => sameKind(type, kind));
}

/** The kind in each version in which a cluster may serve it, the best first. */
export function versionsOf<T extends Kind>(kind: T): T[] {
  const older = gatewayRouteKind(kind)?.olderVersions ?? [];
  return [kind, ...older.map((version) => ({ ...kind, apiVersion: `${groupOf(kind)}/${version}` }))];
}

/** What `ask` gives for the first version for which it gives anything. */
export async function inServedVersion<T extends Kind, Result>(
  kind: T,
  ask: (version: T) => Promise<Result | undefined>,
): Promise<Result | undefined> {
  for (const version of versionsOf(kind)) {
    const result = await ask(version);
    if (result !== undefined) return result;
  }
  return undefined;
}
