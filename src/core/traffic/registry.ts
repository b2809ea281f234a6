import type { FieldError } from '../api/field-error.js';
import { percent, routingsOf, stepsOf, strategyOf, strategyPath, type Rollout } from '../api/rollout.js';
import type { RoutingSpec, Step } from '../api/spec.js';
import { GRPC_ROUTES, HTTP_ROUTES, INGRESSES } from '../objects/kinds.js';
import { groupOf, type Kind } from '../objects/object.js';
import type { ProviderKind, Traffic } from './provider.js';
import { APISIX_ROUTE } from './providers/apisix.js';
import { AWS_ALB } from './providers/aws-alb.js';
import { HTTP_PROXY } from './providers/contour.js';
import { GRPC_ROUTE, HTTP_ROUTE } from './providers/gateway.js';
import { INGRESS_CLASSES } from './providers/ingress-classes.js';
import { VIRTUAL_SERVICE } from './providers/istio.js';
import { scriptedIngress, scriptedResource } from './providers/scripted.js';
import { TRAEFIK_SERVICE } from './providers/traefik.js';
import type { ScriptSources } from './scripts.js';

const SCRIPT_PREFIX = 'lua.traffic.routing.';
const DESTINATION_RULE = 'DestinationRule.networking.istio.io';

const CLASSES = new Map(Object.entries({ ...INGRESS_CLASSES, 'aws-alb': AWS_ALB }));

/** The kinds that `customNetworkRefs` may name with no script. A DestinationRule routes nothing: it stands for the Services. */
export const BUILT_IN_KINDS: (Kind & { plural: string; provider?: ProviderKind })[] = [
  {
    apiVersion: 'networking.istio.io/v1beta1',
    kind: 'VirtualService',
    plural: 'virtualservices',
    provider: VIRTUAL_SERVICE,
  },
  { apiVersion: 'networking.istio.io/v1beta1', kind: 'DestinationRule', plural: 'destinationrules' },
  { apiVersion: 'traefik.io/v1alpha1', kind: 'TraefikService', plural: 'traefikservices', provider: TRAEFIK_SERVICE },
  { apiVersion: 'projectcontour.io/v1', kind: 'HTTPProxy', plural: 'httpproxies', provider: HTTP_PROXY },
  { apiVersion: 'apisix.apache.org/v2', kind: 'ApisixRoute', plural: 'apisixroutes', provider: APISIX_ROUTE },
];

/** An object that one entry of `trafficRoutings` names. */
export interface RouteRef extends Kind {
  name: string;
  routing: RoutingSpec;
  /** Where the entry names it. */
  via: 'customNetworkRefs' | 'ingress' | 'gateway';
}

function qualified(kind: Kind): string {
  return `${kind.kind}.${groupOf(kind)}`;
}

export function isDestinationRule(ref: Kind): boolean {
  return qualified(ref) === DESTINATION_RULE;
}

export function routeRefs(rollout: Rollout): RouteRef[] {
  return routingsOf(rollout).flatMap((routing) => {
    const { customNetworkRefs = [], ingress, gateway } = routing;
    const named = ({ apiVersion, kind }: Kind, name: string | undefined, via: RouteRef['via']): RouteRef[] =>
      name ? [{ apiVersion, kind, name, routing, via }] : [];
    return [
      ...customNetworkRefs.flatMap((ref) => named(ref, ref.name, 'customNetworkRefs')),
      ...named(INGRESSES, ingress?.name, 'ingress'),
      ...named(HTTP_ROUTES, gateway?.httpRouteName, 'gateway'),
      ...named(GRPC_ROUTES, gateway?.grpcRouteName, 'gateway'),
    ];
  });
}

export function builtInKind(ref: Kind): (typeof BUILT_IN_KINDS)[number] | undefined {
  return BUILT_IN_KINDS.find((each) => qualified(each) === qualified(ref));
}

export function mayUseScript(ref: RouteRef): boolean {
  return ref.via === 'ingress' || (ref.via === 'customNetworkRefs' && !builtInKind(ref));
}

/** A script replaces an ingress class of the same name, but never a built-in kind. */
export function providerFor(ref: RouteRef, scripts: ScriptSources): ProviderKind | undefined {
  if (ref.via === 'gateway') return ref.kind === HTTP_ROUTES.kind ? HTTP_ROUTE : GRPC_ROUTE;
  if (ref.via === 'customNetworkRefs')
    return mayUseScript(ref) ? scriptedResource(SCRIPT_PREFIX + qualified(ref)) : builtInKind(ref)?.provider;
  const { classType = '' } = ref.routing.ingress ?? {};
  const name = classType === '' ? 'nginx' : classType;
  const key = `${SCRIPT_PREFIX}ingress.${name}`;
  return (key in scripts ? undefined : CLASSES.get(name)) ?? scriptedIngress(key);
}

export function trafficOf({ traffic, matches = [], requestHeaderModifier }: Step): Traffic | undefined {
  if (matches.length > 0) return { matches, requestHeaderModifier };
  return traffic === undefined ? undefined : { weight: percent(traffic), requestHeaderModifier };
}

/** What the Rollout asks that one of its providers cannot express. Doing less would send the canary the wrong requests. */
export function providerErrors(rollout: Rollout, scripts: ScriptSources): FieldError[] {
  const at = strategyPath(rollout);
  const providers = new Set(routeRefs(rollout).flatMap((ref) => providerFor(ref, scripts) ?? []));
  return [...providers].flatMap(({ title, limit, sharesService }) => {
    if (strategyOf(rollout).disableGenerateCanaryService && !sharesService) {
      return [
        {
          field: `${at}.disableGenerateCanaryService`,
          cause: `${title} needs a canary Service to tell the new pods from the old`,
        },
      ];
    }
    return stepsOf(rollout).flatMap((step, index) => {
      const [field, cause] = limit(trafficOf(step) ?? {}) ?? [];
      return field && cause ? [{ field: `${at}.steps[${index}].${field}`, cause: `${title} ${cause}` }] : [];
    });
  });
}
