import { GATEWAY_ROUTE_TYPES } from '../core/api/gateway-routes.js';
import { INGRESSES } from '../core/objects/kinds.js';
import type { KubeObject, Labels, ResourceType } from '../core/objects/object.js';
import { readPath } from '../core/objects/paths.js';
import { SUPPORTED_KINDS } from '../core/traffic/registry.js';
import { ingressRules } from './ingresses.js';
import type { ObjectMap } from './object-map.js';
import { items, target, text, type ProxyRule, type Target } from './proxy-rule.js';

// How each provider's proxy reads its routes, from the providers' documentation. It shares no logic with core/traffic.

function allHave(matches: unknown[], ...keys: string[]): boolean {
  return matches.length > 0 && matches.every((match) => keys.some((key) => readPath(match, key)));
}

/** A backend of another API group may have the name of a Service, and is not that Service. */
function gatewayTarget(backend: unknown): Target {
  const { service, weight } = target(backend, 'name', 1);
  const group = text(backend, 'group');
  return { service: group ? `${service}.${group}` : service, weight };
}

function gatewayRules(route: KubeObject): ProxyRule[] {
  return items(route, 'spec.rules').map((rule) => ({
    route,
    conditional: allHave(items(rule, 'matches'), 'headers', 'queryParams'),
    targets: items(rule, 'backendRefs').map(gatewayTarget),
    mirrors: items(rule, 'filters')
      .flatMap((filter) => readPath(filter, 'requestMirror') ?? [])
      .map((each) => ({ service: text(each, 'backendRef.name'), weight: Number(readPath(each, 'percent') ?? 100) })),
  }));
}

function istioTarget(entry: unknown, weight: number, destinationRules: KubeObject[]): Target {
  const [service = ''] = text(entry, 'destination.host').split('.');
  const name = text(entry, 'destination.subset');
  const subsets = destinationRules
    .filter((object) => text(object, 'spec.host').split('.')[0] === service)
    .flatMap((object) => items(object, 'spec.subsets'));
  const found = subsets.find((subset) => text(subset, 'name') === name);
  const labels = found ? ((readPath(found, 'labels') ?? {}) as Labels) : undefined;
  return { service, weight, subset: name ? { name, labels } : undefined };
}

/** Of several types, Traefik takes `weighted`. */
function traefikRules(route: KubeObject): ProxyRule[] {
  const mirroring = readPath(route, 'spec.weighted') ? undefined : readPath(route, 'spec.mirroring');
  const members = items(route, 'spec.weighted.services').map((member) => target(member, 'name', 1));
  const targets = mirroring ? [{ service: text(mirroring, 'name'), weight: 1 }] : members;
  const mirrors = items(mirroring, 'mirrors').map((each) => ({
    service: text(each, 'name'),
    weight: Number(readPath(each, 'percent') ?? 0),
  }));
  return [
    { route, conditional: false, targets, mirrors, required: [...targets, ...mirrors].map(({ service }) => service) },
  ];
}

const CUSTOM_KINDS = SUPPORTED_KINDS.map(({ apiVersion, kind, plural }) => ({ apiVersion, kind, plural }));

/** All that `readRules` reads. */
const ROUTE_TYPES: ResourceType[] = [...GATEWAY_ROUTE_TYPES, INGRESSES, ...CUSTOM_KINDS];

const CUSTOM_RULES: Record<string, (route: KubeObject, destinationRules: KubeObject[]) => ProxyRule[]> = {
  TraefikService: traefikRules,
  Route: (route) => {
    const backends = [readPath(route, 'spec.to'), ...items(route, 'spec.alternateBackends')];
    // The router leaves out a Service with no endpoint.
    const targets = backends.map((each, index) => ({ ...target(each, 'name', 100), optional: index > 0 }));
    return [{ route, conditional: false, targets }];
  },
  HTTPProxy: (route) =>
    items(route, 'spec.routes').map((rule) => {
      const services = items(rule, 'services').filter((each) => !readPath(each, 'mirror'));
      const omitted = services.some((each) => readPath(each, 'weight')) ? 0 : 1;
      const conditional = items(rule, 'conditions').some((each) => allHave([each], 'header', 'queryParameter'));
      return { route, conditional, targets: services.map((each) => target(each, 'name', omitted)) };
    }),
  ApisixRoute: (route) =>
    items(route, 'spec.http').map((rule) => ({
      route,
      conditional: items(rule, 'match.exprs').length > 0,
      targets: items(rule, 'backends').map((backend) => target(backend, 'serviceName', 100)),
    })),
  VirtualService: (route, destinationRules) =>
    items(route, 'spec.http').map((rule) => ({
      route,
      conditional: allHave(items(rule, 'match'), 'headers', 'queryParams'),
      targets: items(rule, 'route').map((each, _, all) =>
        istioTarget(each, all.length === 1 ? 1 : target(each, '', 0).weight, destinationRules),
      ),
      mirrors: items(rule, 'mirrors').map((each) =>
        istioTarget(each, Number(readPath(each, 'percentage.value') ?? 100), destinationRules),
      ),
    })),
};

function readRules(objects: ObjectMap): ProxyRule[] {
  const custom = CUSTOM_KINDS.flatMap((type) => objects.list(type));
  const destinationRules = custom.filter(({ kind }) => kind === 'DestinationRule');
  return [
    ...GATEWAY_ROUTE_TYPES.flatMap((type) => objects.list(type)).flatMap(gatewayRules),
    ...ingressRules(objects.list(INGRESSES)),
    ...custom.flatMap((route) => CUSTOM_RULES[route.kind]?.(route, destinationRules) ?? []),
  ];
}

const lastRead = new WeakMap<ObjectMap, { revision: number; rules: readonly ProxyRule[] }>();

/** Every rule of every route among the objects. It is the same array for as long as no route changes. */
export function proxyRules(objects: ObjectMap): readonly ProxyRule[] {
  const revision = objects.revisionOf(ROUTE_TYPES);
  let read = lastRead.get(objects);
  if (read?.revision !== revision) lastRead.set(objects, (read = { revision, rules: readRules(objects) }));
  return read.rules;
}
