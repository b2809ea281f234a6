import type { FieldError } from './field-error.js';
import type { RoutingSpec } from './spec.js';
import { metadataErrors, nameErrors } from './validate-names.js';

const MAX_ROUTINGS = 8;
const MAX_CUSTOM_REFS = 16;

/** Each route that an entry names: its field, its kind and its name. */
function routesOf({ gateway, ingress, customNetworkRefs = [] }: RoutingSpec): [string, string, string][] {
  const named: [string, string, string | undefined][] = [
    ['gateway.httpRouteName', 'HTTPRoute', gateway?.httpRouteName],
    ['gateway.grpcRouteName', 'GRPCRoute', gateway?.grpcRouteName],
    ['ingress.name', 'Ingress', ingress?.name],
    ...customNetworkRefs.map(({ kind, name }, index): [string, string, string] => [
      `customNetworkRefs[${index}].name`,
      kind,
      name,
    ]),
  ];
  return named.filter((route): route is [string, string, string] => route[2] !== undefined);
}

function* entryErrors(routing: RoutingSpec, at: string): Generator<FieldError> {
  const { gateway, ingress, customNetworkRefs = [], canaryMetadata = {} } = routing;
  yield* nameErrors(routing.service, `${at}.service`);
  if (routing.gracePeriodSeconds < 0) yield { field: `${at}.gracePeriodSeconds`, cause: 'may not be negative' };
  if (gateway && gateway.grpcRouteName === undefined && gateway.httpRouteName === undefined)
    yield { field: `${at}.gateway`, cause: 'needs httpRouteName or grpcRouteName' };
  else if (routesOf(routing).length === 0) yield { field: at, cause: 'needs gateway, ingress or customNetworkRefs' };
  if (!/^[\w.-]{0,63}$/.test(ingress?.classType ?? ''))
    yield { field: `${at}.ingress.classType`, cause: 'may have only up to 63 letters, digits, dots and hyphens' };
  if (customNetworkRefs.length > MAX_CUSTOM_REFS)
    yield { field: `${at}.customNetworkRefs`, cause: `may have at most ${MAX_CUSTOM_REFS} entries` };
  for (const [index, { apiVersion, kind }] of customNetworkRefs.entries()) {
    const field = `${at}.customNetworkRefs[${index}]`;
    if (!/^([a-z0-9][a-z0-9.-]*\/)?v\w+$/.test(apiVersion))
      yield { field: `${field}.apiVersion`, cause: 'must be GROUP/VERSION' };
    if (!/^[A-Z]\w*$/.test(kind)) yield { field: `${field}.kind`, cause: 'is not a valid kind' };
  }
  yield* metadataErrors(canaryMetadata, `${at}.canaryMetadata`);
}

export function* routingErrors(routings: RoutingSpec[], at: string): Generator<FieldError> {
  if (routings.length > MAX_ROUTINGS) yield { field: at, cause: `may have at most ${MAX_ROUTINGS} entries` };
  const seen = new Set<string>();
  for (const [index, routing] of routings.entries()) {
    yield* entryErrors(routing, `${at}[${index}]`);
    for (const [path, kind, name] of routesOf(routing)) {
      const [field, id] = [`${at}[${index}].${path}`, `${routing.service}/${kind}/${name}`];
      yield* nameErrors(name, field);
      if (seen.has(id)) yield { field, cause: `${kind}/${name} is named twice for this Service` };
      seen.add(id);
    }
  }
}
