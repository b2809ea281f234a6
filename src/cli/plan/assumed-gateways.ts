import type { Rollout } from '../../core/api/rollout.js';
import {
  GATEWAY_CLASSES,
  GATEWAYS,
  HTTP_ROUTES,
  type Gateway,
  type GatewayClass,
  type HttpRoute,
} from '../../core/objects/kinds.js';
import { sameKind, type KubeObject } from '../../core/objects/object.js';
import { mirrors, parentsOf } from '../../core/reconcile/gateway-classes.js';
import { MIRROR_FEATURES } from '../../core/traffic/providers/gateway-mirror.js';

const CLASS = 'assumed';

/** Only a live GatewayClass says whether it can mirror, so a plan gives each HTTPRoute's Gateways one that can. */
export function assumedGateways(rollout: Rollout, routing: KubeObject[]): (Gateway | GatewayClass)[] {
  const routes = mirrors(rollout) ? routing.filter((each): each is HttpRoute => sameKind(each, HTTP_ROUTES)) : [];
  const names = routes.flatMap(parentsOf).map((parent) => [JSON.stringify(parent), parent] as const);
  if (names.length === 0) return [];
  const { apiVersion, kind } = GATEWAYS;
  const supportedFeatures = Object.values(MIRROR_FEATURES);
  return [
    { apiVersion, kind: GATEWAY_CLASSES.kind, metadata: { name: CLASS }, status: { supportedFeatures } },
    ...[...new Map(names).values()].map((metadata) => ({
      apiVersion,
      kind,
      metadata,
      spec: { gatewayClassName: CLASS },
    })),
  ];
}
