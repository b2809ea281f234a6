import { GATEWAYS } from '../core/objects/kinds.js';
import type { KubeObject } from '../core/objects/object.js';
import { CRD_KIND } from './apply.js';

const GROUP = 'gateway.networking.k8s.io';
const NAME = 'sandbox';

export const SANDBOX_GATEWAY = { name: NAME, namespace: 'default' };

type Schema = Record<string, unknown>;

function object(properties?: Record<string, Schema>): Schema {
  return { type: 'object', 'x-kubernetes-preserve-unknown-fields': true, properties };
}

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

const HTTP_RULE = object({ matches: { ...list(HTTP_MATCH), default: [{ path: ANY_PATH }] }, backendRefs: BACKENDS });
const GRPC_RULE = object({ matches: list(object({ headers: VALUE_MATCHES })), backendRefs: BACKENDS });
const HTTP_RULES = { ...list(HTTP_RULE), default: [{ matches: [{ path: ANY_PATH }] }] };
/** The spec of a TCPRoute or a TLSRoute. */
export const STREAM_ROUTE = object({ parentRefs: PARENTS, rules: list(object({ backendRefs: BACKENDS })) });

/** Minimal CRDs for the kinds that Traefik watches. They keep the defaults, without which Traefik serves no route. */
export const STAND_IN_CRDS: KubeObject[] = [
  standIn('GatewayClass', 'gatewayclasses', { scope: 'Cluster' }),
  standIn('Gateway', 'gateways'),
  standIn('HTTPRoute', 'httproutes', { spec: object({ parentRefs: PARENTS, rules: HTTP_RULES }) }),
  standIn('GRPCRoute', 'grpcroutes', { spec: object({ parentRefs: PARENTS, rules: list(GRPC_RULE) }) }),
  standIn('TLSRoute', 'tlsroutes', { spec: STREAM_ROUTE }),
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
  const annotations = { 'api-approved.kubernetes.io': 'unapproved, a stand-in for the Sluice sandbox' };
  const schema = { openAPIV3Schema: object({ spec, status: object() }) };
  const subresources = { status: {} };
  const served = versions.map((name, index) => ({ name, served: true, storage: index === 0, subresources, schema }));
  const metadata = { name: `${plural}.${group}`, annotations };
  return { ...CRD_KIND, metadata, spec: { group, scope, names: { kind, plural }, versions: served } };
}

export function gatewayObjects(port: number): (KubeObject & { spec: object })[] {
  const { apiVersion } = GATEWAYS;
  const listener = { name: 'http', protocol: 'HTTP', port, allowedRoutes: { namespaces: { from: 'All' } } };
  const gatewayClass = { controllerName: 'traefik.io/gateway-controller' };
  const ingressClass = { controller: 'k8s.io/ingress-nginx' };
  return [
    { apiVersion, kind: 'GatewayClass', metadata: { name: NAME }, spec: gatewayClass },
    { apiVersion: 'networking.k8s.io/v1', kind: 'IngressClass', metadata: { name: 'nginx' }, spec: ingressClass },
    { apiVersion, kind: 'Gateway', metadata: SANDBOX_GATEWAY, spec: { gatewayClassName: NAME, listeners: [listener] } },
  ];
}
