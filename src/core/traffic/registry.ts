import { gatewayRouteKind } from '../api/gateway-routes.js';
import { percent } from '../api/rollout.js';
import type { Step } from '../api/spec.js';
import { qualifiedKind, sameKind, type Kind } from '../objects/object.js';
import type { Traffic } from './capabilities.js';
import type { ProviderKind } from './provider.js';
import { APISIX_ROUTE } from './providers/apisix.js';
import { AWS_ALB } from './providers/aws-alb.js';
import { HTTP_PROXY } from './providers/contour.js';
import { GATEWAY_PROVIDERS } from './providers/gateway.js';
import { INGRESS_CLASSES } from './providers/ingress-classes.js';
import { VIRTUAL_SERVICE } from './providers/istio.js';
import { OPENSHIFT_ROUTE } from './providers/openshift.js';
import { scriptedIngress, scriptedResource } from './providers/scripted.js';
import { TRAEFIK_SERVICE } from './providers/traefik.js';
import type { RouteRef } from './route-refs.js';
import type { Scripts } from './scripts.js';

const SCRIPT_PREFIX = 'lua.traffic.routing.';
const ISTIO = 'networking.istio.io/v1beta1';
const DESTINATION_RULE = 'DestinationRule.networking.istio.io';

/** By `ingress.classType`. */
export const CLASSES = new Map(Object.entries({ ...INGRESS_CLASSES, 'aws-alb': AWS_ALB }));

interface SupportedKind extends Kind {
  plural: string;
  provider?: ProviderKind;
  /** For a kind that an earlier version served only by script. Such a script stays in charge. */
  scriptWins?: boolean;
}

/** The kinds that `customNetworkRefs` may name with no script. A DestinationRule routes nothing: it stands for the Services. */
export const SUPPORTED_KINDS: SupportedKind[] = [
  { apiVersion: ISTIO, kind: 'VirtualService', plural: 'virtualservices', provider: VIRTUAL_SERVICE },
  { apiVersion: ISTIO, kind: 'DestinationRule', plural: 'destinationrules' },
  { apiVersion: 'traefik.io/v1alpha1', kind: 'TraefikService', plural: 'traefikservices', provider: TRAEFIK_SERVICE },
  { apiVersion: 'projectcontour.io/v1', kind: 'HTTPProxy', plural: 'httpproxies', provider: HTTP_PROXY },
  { apiVersion: 'apisix.apache.org/v2', kind: 'ApisixRoute', plural: 'apisixroutes', provider: APISIX_ROUTE },
  { apiVersion: 'route.openshift.io/v1', kind: 'Route', plural: 'routes', provider: OPENSHIFT_ROUTE, scriptWins: true },
];

export function isDestinationRule(kind: Kind): boolean {
  return qualifiedKind(kind) === DESTINATION_RULE;
}

export function supportedKind(kind: Kind): SupportedKind | undefined {
  return SUPPORTED_KINDS.find((each) => sameKind(each, kind));
}

export function ingressClassOf({ routing }: RouteRef): string {
  const { classType = '' } = routing.ingress ?? {};
  return classType === '' ? 'nginx' : classType;
}

/** The key under which the ConfigMap may have a script for this route. Undefined if no script could apply. */
export function scriptKey(ref: RouteRef): string | undefined {
  if (ref.via === 'ingress') return `${SCRIPT_PREFIX}ingress.${ingressClassOf(ref)}`;
  const { scriptWins = false } = supportedKind(ref) ?? { scriptWins: true };
  return ref.via === 'customNetworkRefs' && scriptWins ? SCRIPT_PREFIX + qualifiedKind(ref) : undefined;
}

function builtInProvider(ref: RouteRef): ProviderKind | undefined {
  const field = ref.via === 'gateway' && gatewayRouteKind(ref)?.field;
  if (field) return GATEWAY_PROVIDERS[field];
  return ref.via === 'ingress' ? CLASSES.get(ingressClassOf(ref)) : supportedKind(ref)?.provider;
}

/** Where a script can apply, it replaces the built-in provider. */
export function providerFor(ref: RouteRef, scripts: Scripts): ProviderKind | undefined {
  const [key, builtIn] = [scriptKey(ref), builtInProvider(ref)];
  if (key === undefined || (builtIn && !(scripts instanceof Error) && !(key in scripts))) return builtIn;
  return ref.via === 'ingress' ? scriptedIngress(key) : scriptedResource(key);
}

export function trafficOf({ traffic, matches = [], mirror, requestHeaderModifier }: Step): Traffic | undefined {
  if (mirror !== undefined) return { weight: 0, mirror: percent(mirror) };
  if (matches.length > 0) return { matches, requestHeaderModifier };
  return traffic === undefined ? undefined : { weight: percent(traffic), requestHeaderModifier };
}
