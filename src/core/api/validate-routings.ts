import { INGRESSES } from '../objects/kinds.js';
import { groupOf, qualifiedKind, type Kind } from '../objects/object.js';
import type { FieldError } from './field-error.js';
import { GATEWAY_ROUTES } from './gateway-routes.js';
import { GROUP, isSwitched, MAX_CUSTOM_REFS, MAX_ROUTINGS } from './rollout.js';
import type { RoutingSpec } from './spec.js';
import { metadataErrors, nameErrors } from './validate-names.js';

/**
 * Whether `customNetworkRefs` may name this kind: not one of Kubernetes' own, and not one of ours. The groups of
 * Kubernetes have no dot or end in k8s.io. Those below networking.k8s.io, such as the Gateway API's, are add-ons.
 */
export function isCustomKind(kind: Kind): boolean {
  const group = groupOf(kind);
  if (!group.includes('.') || group === GROUP) return false;
  return !group.endsWith('.k8s.io') || group.endsWith('.networking.k8s.io');
}

/** Each route that an entry names: its field, its kind and its name. */
function* routesOf({ gateway, ingress, customNetworkRefs = [] }: RoutingSpec): Generator<[string, Kind, string]> {
  for (const { field, type } of GATEWAY_ROUTES)
    if (gateway?.[field] !== undefined) yield [`gateway.${field}`, type, gateway[field]];
  if (ingress?.name !== undefined) yield ['ingress.name', INGRESSES, ingress.name];
  for (const [index, ref] of customNetworkRefs.entries()) yield [`customNetworkRefs[${index}].name`, ref, ref.name];
}

/** The longest that an AWS load balancer takes. */
const MAX_COOKIE_AGE_SECONDS = 7 * 86_400;

function* stickyErrors(routing: RoutingSpec, at: string): Generator<FieldError> {
  if (!routing.sticky) return;
  const { cookie, maxAgeSeconds } = routing.sticky;
  if (isSwitched(routing)) yield { field: at, cause: 'needs a route, since a Service alone sets no cookie' };
  if (!/^[a-z0-9][\w-]{0,63}$/i.test(cookie))
    yield {
      field: `${at}.cookie`,
      cause: 'must be up to 64 letters, digits, hyphens and underscores, and begin with a letter or a digit',
    };
  if (maxAgeSeconds < 1 || maxAgeSeconds > MAX_COOKIE_AGE_SECONDS)
    yield { field: `${at}.maxAgeSeconds`, cause: `must be from 1 to ${MAX_COOKIE_AGE_SECONDS}, which is seven days` };
}

function* entryErrors(routing: RoutingSpec, at: string): Generator<FieldError> {
  const { gateway, ingress, customNetworkRefs = [], canaryMetadata = {} } = routing;
  yield* nameErrors(routing.service, `${at}.service`);
  if (routing.gracePeriodSeconds < 0) yield { field: `${at}.gracePeriodSeconds`, cause: 'may not be negative' };
  if (gateway && GATEWAY_ROUTES.every(({ field }) => gateway[field] === undefined))
    yield { field: `${at}.gateway`, cause: `needs one of ${GATEWAY_ROUTES.map(({ field }) => field).join(', ')}` };
  if (!/^[\w.-]{0,63}$/.test(ingress?.classType ?? ''))
    yield { field: `${at}.ingress.classType`, cause: 'may have only up to 63 letters, digits, dots and hyphens' };
  if (customNetworkRefs.length > MAX_CUSTOM_REFS)
    yield { field: `${at}.customNetworkRefs`, cause: `may have at most ${MAX_CUSTOM_REFS} entries` };
  for (const [index, { apiVersion, kind }] of customNetworkRefs.entries()) {
    const field = `${at}.customNetworkRefs[${index}]`;
    if (!/^([a-z0-9][a-z0-9.-]*\/)?v\w+$/.test(apiVersion))
      yield { field: `${field}.apiVersion`, cause: 'must be GROUP/VERSION' };
    else if (!isCustomKind({ apiVersion, kind }))
      yield { field, cause: `${apiVersion} ${kind} is a built-in kind; only a custom resource can be named here` };
    if (!/^[A-Z]\w*$/.test(kind)) yield { field: `${field}.kind`, cause: 'is not a valid kind' };
  }
  yield* stickyErrors(routing, `${at}.sticky`);
  yield* metadataErrors(canaryMetadata, `${at}.canaryMetadata`);
}

export function* routingErrors(routings: RoutingSpec[], at: string): Generator<FieldError> {
  if (routings.length > MAX_ROUTINGS) yield { field: at, cause: `may have at most ${MAX_ROUTINGS} entries` };
  const seen = new Set<string>();
  for (const [index, routing] of routings.entries()) {
    yield* entryErrors(routing, `${at}[${index}]`);
    for (const [path, kind, name] of routesOf(routing)) {
      const [field, id] = [`${at}[${index}].${path}`, `${routing.service}/${qualifiedKind(kind)}/${name}`];
      yield* nameErrors(name, field);
      if (seen.has(id)) yield { field, cause: `${kind.kind}/${name} is named twice for this Service` };
      seen.add(id);
    }
  }
}
