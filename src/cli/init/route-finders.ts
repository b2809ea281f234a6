import { GATEWAY_ROUTES, type GatewayField } from '../../core/api/gateway-routes.js';
import type { RoutingSpec } from '../../core/api/spec.js';
import { INGRESSES, type BackendRef, type HttpRoute, type Ingress } from '../../core/objects/kinds.js';
import type { KubeObject, ResourceType } from '../../core/objects/object.js';

interface TraefikService extends KubeObject {
  spec?: { weighted?: { services?: BackendRef[] } };
}

interface OpenShiftRoute extends KubeObject {
  spec?: { to?: BackendRef; alternateBackends?: BackendRef[] };
}

export type RouteReference = Pick<RoutingSpec, 'gateway' | 'ingress' | 'customNetworkRefs'>;

/** How to recognise one kind of route, and how a Rollout names it. */
interface RouteFinder {
  type: ResourceType;
  backends(route: KubeObject): Omit<BackendRef, 'port'>[];
  /** Returns the fields that name the route in a Rollout, or a string that says why they cannot be worked out. */
  reference(route: KubeObject): RouteReference | string;
}

const INGRESS_CLASS_TYPES = ['nginx', 'higress', 'mse'];

function gatewayFinder(type: ResourceType, field: GatewayField): RouteFinder {
  return {
    type,
    backends: ({ spec }: HttpRoute) => (spec.rules ?? []).flatMap(({ backendRefs = [] }) => backendRefs),
    reference: ({ metadata }) => ({ gateway: { [field]: metadata.name } }),
  };
}

function ingressReference({ metadata, spec }: Ingress): RouteReference | string {
  const className = spec.ingressClassName ?? metadata.annotations?.['kubernetes.io/ingress.class'] ?? '';
  const classType = INGRESS_CLASS_TYPES.find((each) => className.split(/\W/).includes(each));
  // Do not guess: a proxy that ignores the canary annotations could send the canary any share of the traffic.
  if (!classType) return `its class ${JSON.stringify(className)} does not tell which ingress.classType it needs`;
  return { ingress: { name: metadata.name, classType } };
}

function customReference({ apiVersion, kind, metadata }: KubeObject): RouteReference {
  return { customNetworkRefs: [{ apiVersion, kind, name: metadata.name }] };
}

export const ROUTE_FINDERS: RouteFinder[] = [
  ...GATEWAY_ROUTES.map(({ type, field }) => gatewayFinder(type, field)),
  {
    type: INGRESSES,
    backends: ({ spec }: Ingress) =>
      (spec.rules ?? []).flatMap(({ http }) => http?.paths ?? []).flatMap(({ backend }) => backend.service ?? []),
    reference: ingressReference,
  },
  {
    type: { apiVersion: 'traefik.io/v1alpha1', kind: 'TraefikService', plural: 'traefikservices' },
    backends: ({ spec }: TraefikService) => spec?.weighted?.services ?? [],
    reference: customReference,
  },
  {
    type: { apiVersion: 'route.openshift.io/v1', kind: 'Route', plural: 'routes' },
    backends: ({ spec }: OpenShiftRoute) => [spec?.to ?? [], spec?.alternateBackends ?? []].flat(),
    reference: customReference,
  },
];
