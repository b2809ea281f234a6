import { originalOf } from '../api/derived.js';
import { inServedVersion, versionsOf } from '../api/gateway-routes.js';
import { ORIGIN } from '../api/keys.js';
import { routingsOf, type Rollout } from '../api/rollout.js';
import { isCustomKind } from '../api/validate-routings.js';
import type { Wait } from '../effects/outcome.js';
import { ENDPOINT_SLICES, HTTP_ROUTES, INGRESSES, SERVICES } from '../objects/kinds.js';
import { byName, qualifiedKind, sameKind, type KubeObject, type ResourceType } from '../objects/object.js';
import type { ProcessState } from '../release/decision.js';
import type { RoutingObjects } from '../traffic/provider.js';
import { scriptKey, supportedKind } from '../traffic/registry.js';
import { pendingAction, routeRefs, unreadable, type RouteRef } from '../traffic/route-refs.js';
import { scriptSource, type Scripts } from '../traffic/scripts.js';
import { POLICY_TYPES } from '../traffic/service-policies.js';
import { mirrors, readGatewayClasses } from './gateway-classes.js';
import type { Cache, Cluster } from './ports.js';
import { ingressGroupKey, keyTo, labelKey } from './relations.js';

/** A label alone can reach a user's object by being copied; our annotation and its owners mark what we made. */
export function createdBy<T extends KubeObject>(cache: Cache, type: ResourceType<T>, rollout: Rollout): T[] {
  return byName(
    cache
      .find(type, labelKey(rollout.metadata))
      .filter((each) => each.metadata.annotations?.[ORIGIN] ?? originalOf(each)),
  );
}

export async function scriptsFor(cluster: Cluster, rollout: Rollout): Promise<Scripts> {
  if (!cluster.scripts || !routeRefs(rollout).some(scriptKey)) return {};
  return cluster.scripts
    .sources()
    .catch((error: unknown) => (error instanceof Error ? error : new Error(String(error))));
}

/** What keeps a route's kind from being watched. A watch is cluster-wide, so the administrator allows it with a script. */
function lackingScript(ref: RouteRef, scripts: Scripts): Wait | undefined {
  const key = ref.via === 'customNetworkRefs' && !supportedKind(ref) ? scriptKey(ref) : undefined;
  const source = key && scriptSource(scripts, key, ref.resource);
  return typeof source === 'object' ? source : undefined;
}

function needsNoScript(cluster: Cluster, rollout: Rollout, ref: RouteRef): boolean {
  // The commands have no scripts, and read with their user's own rights.
  if (!cluster.scripts) return true;
  // A release that has changed the route had a script then, and needs none to undo that.
  // An "inherit" entry is no proof of that: a release with no status records one for every route.
  return (pendingAction(rollout, ref.resource) ?? 'inherit') !== 'inherit';
}

async function watch(cluster: Cluster, ref: RouteRef): Promise<ResourceType | Wait | undefined> {
  try {
    if (ref.via !== 'gateway') return await cluster.watch(ref);
    // Asking for a version that is not served takes a request each time.
    const followed = versionsOf(ref).find((version) => cluster.has?.(version));
    return await (followed ? cluster.watch(followed) : inServedVersion(ref, (version) => cluster.watch(version)));
  } catch (error) {
    return unreadable(ref.resource, qualifiedKind(ref), error);
  }
}

/** `watched` is false while something cannot be watched, so that no event would tell of its changes. */
export async function readRouting(
  cluster: Cluster,
  rollout: Rollout,
  answers: ProcessState['answers'],
): Promise<{ routing: RoutingObjects; watched: boolean }> {
  const { namespace } = rollout.metadata;
  const scripts = await scriptsFor(cluster, rollout);
  const types = new Map<string, ResourceType | Wait | undefined>();
  let watched = !(scripts instanceof Error);
  for (const ref of routeRefs(rollout)) {
    const lacking = lackingScript(ref, scripts);
    // A built-in kind makes the Rollout invalid. It counts as absent, so that no exit waits for it.
    if (lacking && !isCustomKind(ref)) continue;
    const refused = lacking && !needsNoScript(cluster, rollout, ref) ? lacking : undefined;
    const type = refused ?? (await watch(cluster, ref));
    types.set(ref.resource, type);
    watched &&= refused !== undefined || (type !== undefined && 'plural' in type);
  }
  const addOns = (routingsOf(rollout).length > 0 && (await cluster.watchAddOns?.(POLICY_TYPES))) || [];
  const mirroring = (mirrors(rollout) ? routeRefs(rollout) : []).flatMap((ref) => {
    const type = types.get(ref.resource);
    const isRead = ref.via === 'gateway' && type && 'plural' in type && sameKind(type, HTTP_ROUTES);
    return (isRead ? cluster.get(HTTP_ROUTES, { namespace, name: ref.name }) : undefined) ?? [];
  });
  const { classOf, complete } = await readGatewayClasses(cluster, mirroring);
  // No event tells when a GatewayClass has been mended.
  watched &&= complete || !['RouteUnfit', 'RouteUnreadable'].includes(rollout.status?.waitingFor?.reason ?? '');
  const naming = <T extends KubeObject>(type: ResourceType<T>, name: string): T[] =>
    byName(cluster.find(type, keyTo(SERVICES, { namespace, name })));
  const routing: RoutingObjects = {
    typeOf: ({ resource }) => types.get(resource),
    get: (type, name) => cluster.get(type, { namespace, name }),
    created: (type) => createdBy(cluster, type, rollout),
    ingressesOf: (service) => naming(INGRESSES, service),
    ingressesIn: (group) => byName(cluster.find(INGRESSES, ingressGroupKey(group))),
    policiesOf(service) {
      const policies = addOns.flatMap((type) => (typeof type === 'string' ? [] : naming(type, service)));
      // A kind may be served in two versions.
      return [...new Map(policies.map((each) => [`${qualifiedKind(each)}/${each.metadata.name}`, each])).values()];
    },
    unread: [...new Set(addOns.filter((each) => typeof each === 'string'))],
    classOf,
    slicesOf: ({ metadata }) => cluster.find(ENDPOINT_SLICES, keyTo(SERVICES, metadata)),
    scripts,
    resultOf: (id) => {
      const answer = answers.get(id);
      return answer?.kind === 'script' ? answer.result : undefined;
    },
  };
  return { routing, watched };
}
