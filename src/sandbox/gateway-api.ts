import type { Condition, KubeObject, ResourceType } from '../core/objects/object.js';
import { CRD_KIND } from './apply.js';

const GROUP = 'gateway.networking.k8s.io';
const NAME = 'sandbox';

interface Gateway extends KubeObject {
  status?: { conditions?: Condition[] };
}

export const GATEWAYS: ResourceType<Gateway> = { apiVersion: `${GROUP}/v1`, kind: 'Gateway', plural: 'gateways' };
export const SANDBOX_GATEWAY = { name: NAME, namespace: 'default' };

type Schema = Record<string, unknown>;

const object = (properties?: Record<string, Schema>): Schema => ({
  type: 'object',
  'x-kubernetes-preserve-unknown-fields': true,
  properties,
});
const list = (items: Schema): Schema => ({ type: 'array', 'x-kubernetes-list-type': 'atomic', items });
const stringOr = (fallback: string): Schema => ({ type: 'string', default: fallback });

const ANY_PATH = { type: 'PathPrefix', value: '/' };
const VALUE_MATCHES = list(object({ type: stringOr('Exact') }));

const HTTP_MATCH = object({
  path: { ...object({ type: stringOr(ANY_PATH.type), value: stringOr(ANY_PATH.value) }), default: ANY_PATH },
  headers: VALUE_MATCHES,
  queryParams: VALUE_MATCHES,
});

const BACKENDS = list(
  object({ group: stringOr(''), kind: stringOr('Service'), weight: { type: 'integer', default: 1 } }),
);
const PARENTS = list(object({ group: stringOr(GROUP), kind: stringOr('Gateway') }));

const HTTP_RULE = object({
  matches: { ...list(HTTP_MATCH), default: [{ path: ANY_PATH }] },
  backendRefs: BACKENDS,
});

const HTTP_ROUTE_SPEC = object({
  parentRefs: PARENTS,
  rules: { ...list(HTTP_RULE), default: [{ matches: [{ path: ANY_PATH }] }] },
});

const GRPC_ROUTE_SPEC = object({
  parentRefs: PARENTS,
  rules: list(object({ matches: list(object({ headers: VALUE_MATCHES })), backendRefs: BACKENDS })),
});

/** Minimal CRDs for the kinds that Traefik watches. They keep the defaults, without which Traefik serves no route. */
export const STAND_IN_CRDS: KubeObject[] = [
  standIn('GatewayClass', 'gatewayclasses', { scope: 'Cluster' }),
  standIn('Gateway', 'gateways'),
  standIn('HTTPRoute', 'httproutes', { spec: HTTP_ROUTE_SPEC }),
  standIn('GRPCRoute', 'grpcroutes', { spec: GRPC_ROUTE_SPEC }),
  standIn('TLSRoute', 'tlsroutes'),
  standIn('BackendTLSPolicy', 'backendtlspolicies'),
  standIn('ReferenceGrant', 'referencegrants', { versions: ['v1', 'v1beta1'] }),
];

/** Makes a CRD that validates nothing, to use in place of the real one. */
export function standIn(
  kind: string,
  plural: string,
  options: { group?: string; scope?: string; spec?: Schema; versions?: string[] } = {},
): KubeObject & { spec: object } {
  const { group = GROUP, scope = 'Namespaced', spec = object(), versions = ['v1'] } = options;
  return {
    ...CRD_KIND,
    metadata: {
      name: `${plural}.${group}`,
      annotations: { 'api-approved.kubernetes.io': 'unapproved, a stand-in for the Sluice sandbox' },
    },
    spec: {
      group,
      scope,
      names: { kind, plural },
      versions: versions.map((name, index) => ({
        name,
        served: true,
        storage: index === 0,
        subresources: { status: {} },
        schema: { openAPIV3Schema: object({ spec, status: object() }) },
      })),
    },
  };
}

export function gatewayObjects(port: number): (KubeObject & { spec: object })[] {
  const { apiVersion } = GATEWAYS;
  const listener = { name: 'http', protocol: 'HTTP', port, allowedRoutes: { namespaces: { from: 'All' } } };
  return [
    {
      apiVersion,
      kind: 'GatewayClass',
      metadata: { name: NAME },
      spec: { controllerName: 'traefik.io/gateway-controller' },
    },
    {
      apiVersion: 'networking.k8s.io/v1',
      kind: 'IngressClass',
      metadata: { name: 'nginx' },
      spec: { controller: 'k8s.io/ingress-nginx' },
    },
    { apiVersion, kind: 'Gateway', metadata: SANDBOX_GATEWAY, spec: { gatewayClassName: NAME, listeners: [listener] } },
  ];
}
