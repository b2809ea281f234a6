import { GATEWAY_ROUTES } from '../api/gateway-routes.js';
import { MAX_CUSTOM_REFS, ROLLOUTS, routingsOf, type Rollout } from '../api/rollout.js';
import type { RoutingSpec } from '../api/spec.js';
import type { GraceEntry } from '../api/status.js';
import { TRAFFIC_ROUTINGS } from '../api/traffic-routing.js';
import { WORKLOAD_TYPES } from '../api/workload-kinds.js';
import { fault, wait, type Wait } from '../effects/outcome.js';
import { hasCode, messageOf } from '../objects/api-error.js';
import { INGRESSES, SERVICES } from '../objects/kinds.js';
import { qualifiedKind, resourceId, sameKind, type Kind } from '../objects/object.js';

/** Status names objects of these kinds too, with no group. */
const NOT_ROUTES = new Set([SERVICES, ROLLOUTS, TRAFFIC_ROUTINGS, ...WORKLOAD_TYPES].map(({ kind }) => kind));

/** An object that one entry of `trafficRoutings` names. */
export interface RouteRef extends Kind {
  name: string;
  routing: RoutingSpec;
  /** Where the entry names it. */
  via: 'customNetworkRefs' | 'ingress' | 'gateway';
  /** Its name in status and Events, which nothing else of the Rollout's has. It is `Kind/name` where that is enough. */
  resource: string;
}

export function routeRefs(rollout: Rollout): RouteRef[] {
  const refs: RouteRef[] = [];
  const add = (routing: RoutingSpec, via: RouteRef['via'], type: Kind, name: string | undefined): void => {
    if (!name) return;
    const { apiVersion, kind } = type;
    const sameName = refs.filter((ref) => ref.name === name && ref.routing.service === routing.service);
    const hasNamesake = sameName.some((ref) => ref.kind === kind && !sameKind(ref, type));
    const id = resourceId({ kind: hasNamesake || NOT_ROUTES.has(kind) ? qualifiedKind(type) : kind }, name);
    // One route may lead to two of the Rollout's Services.
    const resource = refs.some((ref) => ref.resource === id) ? `${id}/${routing.service}` : id;
    refs.push({ apiVersion, kind, name, routing, via, resource });
  };
  for (const routing of routingsOf(rollout)) {
    for (const ref of routing.customNetworkRefs?.slice(0, MAX_CUSTOM_REFS) ?? [])
      add(routing, 'customNetworkRefs', ref, ref.name);
    add(routing, 'ingress', INGRESSES, routing.ingress?.name);
    for (const { field, type } of GATEWAY_ROUTES) add(routing, 'gateway', type, routing.gateway?.[field]);
  }
  return refs;
}

/** A missing permission needs someone to act. Any other error may pass, so it stalls a release only at its deadline. */
export function unreadable(resource: string, what: string, error: unknown): Wait {
  return hasCode(error, 403)
    ? fault('RouteUnreadable', resource, `the controller may not read ${what}: ${error.message}`)
    : wait('RouteUnreadable', resource, `the API server to list ${what}: ${messageOf(error)}`);
}

function isUndone({ action, completed }: GraceEntry): boolean {
  return completed === true && (action === 'restore' || action === 'delete');
}

/** What this release last did to a resource, or set out to do, unless that has been undone since. */
export function pendingAction(rollout: Rollout, resource: string): string | undefined {
  const entries = rollout.status?.graceExpectations ?? [];
  const own = entries.find((entry) => entry.resource === resource);
  if (own) return isUndone(own) ? undefined : own.action;
  // A release that began before names had a group may have recorded this route without one.
  const ungrouped = entries.find((entry) => entry.resource === resource.replace(/^(\w+)\.[^/]*/, '$1'));
  return ungrouped && !isUndone(ungrouped) && ungrouped.action !== 'pin' ? 'inherit' : undefined;
}

/** Whether status leaves it open that the resource still has a change of ours. */
export function mayBeChanged(rollout: Rollout, resource: string): boolean {
  return pendingAction(rollout, resource) !== undefined;
}
