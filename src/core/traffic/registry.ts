import type { FieldError } from '../api/field-error.js';
import { percent, stepsOf, strategyOf, strategyPath, type Rollout } from '../api/rollout.js';
import type { Step } from '../api/spec.js';
import { HTTP_ROUTES } from '../objects/kinds.js';
import { qualifiedKind, sameKind, type Kind } from '../objects/object.js';
import type { ProviderKind, Traffic } from './provider.js';
import { APISIX_ROUTE } from './providers/apisix.js';
import { AWS_ALB } from './providers/aws-alb.js';
import { HTTP_PROXY } from './providers/contour.js';
import { GRPC_ROUTE, HTTP_ROUTE } from './providers/gateway.js';
import { INGRESS_CLASSES } from './providers/ingress-classes.js';
import { VIRTUAL_SERVICE } from './providers/istio.js';
import { scriptedIngress, scriptedResource } from './providers/scripted.js';
import { TRAEFIK_SERVICE } from './providers/traefik.js';
import { routeRefs, type RouteRef } from './route-refs.js';
import type { Scripts } from './scripts.js';

const SCRIPT_PREFIX = 'lua.traffic.routing.';
const ISTIO = 'networking.istio.io/v1beta1';
const DESTINATION_RULE = 'DestinationRule.networking.istio.io';

const CLASSES = new Map(Object.entries({ ...INGRESS_CLASSES, 'aws-alb': AWS_ALB }));

/** The kinds that `customNetworkRefs` may name with no script. A DestinationRule routes nothing: it stands for the Services. */
export const SUPPORTED_KINDS: (Kind & { plural: string; provider?: ProviderKind })[] = [
  { apiVersion: ISTIO, kind: 'VirtualService', plural: 'virtualservices', provider: VIRTUAL_SERVICE },
  { apiVersion: ISTIO, kind: 'DestinationRule', plural: 'destinationrules' },
  { apiVersion: 'traefik.io/v1alpha1', kind: 'TraefikService', plural: 'traefikservices', provider: TRAEFIK_SERVICE },
  { apiVersion: 'projectcontour.io/v1', kind: 'HTTPProxy', plural: 'httpproxies', provider: HTTP_PROXY },
  { apiVersion: 'apisix.apache.org/v2', kind: 'ApisixRoute', plural: 'apisixroutes', provider: APISIX_ROUTE },
];

export function isDestinationRule(kind: Kind): boolean {
  return qualifiedKind(kind) === DESTINATION_RULE;
}

export function supportedKind(kind: Kind): (typeof SUPPORTED_KINDS)[number] | undefined {
  return SUPPORTED_KINDS.find((each) => sameKind(each, kind));
}

function ingressClassOf({ routing }: RouteRef): string {
  const { classType = '' } = routing.ingress ?? {};
  return classType === '' ? 'nginx' : classType;
}

/** The key under which the ConfigMap may have a script for this route. Undefined if no script could apply. */
export function scriptKey(ref: RouteRef): string | undefined {
  if (ref.via === 'ingress') return `${SCRIPT_PREFIX}ingress.${ingressClassOf(ref)}`;
  return ref.via === 'gateway' || supportedKind(ref) ? undefined : SCRIPT_PREFIX + qualifiedKind(ref);
}

/** A script replaces an ingress class of the same name, but never a built-in kind. */
export function providerFor(ref: RouteRef, scripts: Scripts): ProviderKind | undefined {
  if (ref.via === 'gateway') return sameKind(ref, HTTP_ROUTES) ? HTTP_ROUTE : GRPC_ROUTE;
  const key = scriptKey(ref);
  if (key === undefined) return supportedKind(ref)?.provider;
  if (ref.via === 'customNetworkRefs') return scriptedResource(key);
  const mayHaveScript = scripts instanceof Error || key in scripts;
  return (mayHaveScript ? undefined : CLASSES.get(ingressClassOf(ref))) ?? scriptedIngress(key);
}

export function trafficOf({ traffic, matches = [], requestHeaderModifier }: Step): Traffic | undefined {
  if (matches.length > 0) return { matches, requestHeaderModifier };
  return traffic === undefined ? undefined : { weight: percent(traffic), requestHeaderModifier };
}

/** What the Rollout asks that one of its providers cannot express. Doing less would send the canary the wrong requests. */
export function providerErrors(rollout: Rollout, scripts: Scripts): FieldError[] {
  const at = strategyPath(rollout);
  const providers = new Set(routeRefs(rollout).flatMap((ref) => providerFor(ref, scripts) ?? []));
  return [...providers].flatMap(({ title, limit, sharesService }) => {
    if (strategyOf(rollout).disableGenerateCanaryService && !sharesService) {
      const cause = `${title} needs a canary Service to tell the new pods from the old`;
      return [{ field: `${at}.disableGenerateCanaryService`, cause }];
    }
    return stepsOf(rollout).flatMap((step, index) => {
      const [field, cause] = limit(trafficOf(step) ?? {}) ?? [];
      return field && cause ? [{ field: `${at}.steps[${index}].${field}`, cause: `${title} ${cause}` }] : [];
    });
  });
}
