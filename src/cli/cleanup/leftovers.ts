import { originOf } from '../../core/api/derived.js';
import { GATEWAY_ROUTE_TYPES, gatewayRouteKind } from '../../core/api/gateway-routes.js';
import { ABORT, ABORTED, FINALIZER, ORIGINAL, OWNER } from '../../core/api/keys.js';
import { ROLLOUTS, type Rollout } from '../../core/api/rollout.js';
import type { RoutingSpec } from '../../core/api/spec.js';
import { TRAFFIC_ROUTINGS } from '../../core/api/traffic-routing.js';
import { WORKLOAD_TYPES, workloadTypeOf, type WorkloadObject } from '../../core/api/workload-kinds.js';
import { DEPLOYMENTS, INGRESSES, SERVICES } from '../../core/objects/kinds.js';
import { qualifiedKind, resourceId, sameKind, type KubeObject, type ResourceType } from '../../core/objects/object.js';
import { patchOwnerName } from '../../core/traffic-routing/as-rollout.js';
import { SUPPORTED_KINDS } from '../../core/traffic/registry.js';
import { undoRecords } from '../../core/undo/annotations.js';
import { holdOwner } from '../../core/workloads/hold-record.js';
import { templateRevision } from '../../core/workloads/template.js';

/** Rollouts, and the types on which one can leave a mark. Other custom resources are found through the canary Service. */
export const TRACED_TYPES: ResourceType[] = [
  ROLLOUTS,
  TRAFFIC_ROUTINGS,
  ...WORKLOAD_TYPES,
  ...SUPPORTED_KINDS,
  ...GATEWAY_ROUTE_TYPES,
  INGRESSES,
  SERVICES,
];

/** One object's evidence of a Rollout, and of what that Rollout named. */
interface Trace {
  rollout: string;
  object: KubeObject;
  what: string;
  workloadRef?: Rollout['spec']['workloadRef'];
  routing?: RoutingSpec;
  sharesService?: boolean;
}

export interface Leftovers {
  /** Enough of the vanished Rollout, being deleted, for the reconciler to undo its work. */
  standIn: Rollout;
  descriptions: string[];
}

function* tracesOn(object: KubeObject): Generator<Trace> {
  const { apiVersion, kind, metadata } = object;
  const origin = originOf(object);
  // Sluice puts no hold and no undo record on what it creates, so any that is there was forged.
  if (origin && metadata.labels?.[OWNER]) {
    const { rollout, routing, original } = origin;
    yield sameKind(object, DEPLOYMENTS)
      ? { rollout, object, what: 'canary pods', workloadRef: { apiVersion, kind, name: original } }
      : { rollout, object, what: `canary ${kind}`, routing };
    return;
  }
  const holder = workloadTypeOf(object) && holdOwner(object);
  if (holder) {
    const what =
      metadata.annotations?.[ABORTED] === templateRevision((object as WorkloadObject).spec.template)
        ? 'held on an aborted revision, and stays held'
        : 'held; Kubernetes will roll its new revision out';
    yield { rollout: holder, object, what, workloadRef: { apiVersion, kind, name: metadata.name } };
  }
  for (const { rollout, routing, details } of undoRecords(object).values()) {
    if (!routing || workloadTypeOf(object)) continue;
    const { ingress, ...entry } = routing;
    yield {
      rollout,
      object,
      what: sameKind(object, SERVICES) ? 'pinned selector' : 'changed route',
      routing: { ...entry, ...referenceTo(object, ingress) },
      sharesService: details.canary === routing.service || details.subsets !== undefined,
    };
  }
}

/** How an entry of `trafficRoutings` names this object. */
function referenceTo(object: KubeObject, ingress: RoutingSpec['ingress']): Partial<RoutingSpec> {
  const { apiVersion, kind } = object;
  const { name } = object.metadata;
  if (sameKind(object, SERVICES)) return {};
  if (sameKind(object, INGRESSES)) return { ingress: { ...ingress, name } };
  // A script can change a Gateway API route too, and only a script's record lists changes.
  const scripted = [...undoRecords(object).values()].some(({ details }) => details.changes);
  const field = gatewayRouteKind(object)?.field;
  if (field && !scripted) return { gateway: { [field]: name } };
  return { customNetworkRefs: [{ apiVersion, kind, name }] };
}

/** One entry for each route and Service that any trace names. */
function routingsFrom(traces: Trace[]): RoutingSpec[] {
  const entries = new Map<string, RoutingSpec>();
  for (const routing of traces.flatMap((trace) => trace.routing ?? [])) {
    const { service, canaryService, gracePeriodSeconds, gateway = {}, ingress } = routing;
    const add = (id: string, route: Partial<RoutingSpec>): void => {
      entries.set(`${service}/${id}`, { service, canaryService, gracePeriodSeconds, ...route });
    };
    add('', {});
    for (const [field, name] of Object.entries(gateway)) add(`${field}/${name}`, { gateway: { [field]: name } });
    if (ingress) add(`ingress/${ingress.name}`, { ingress });
    for (const ref of routing.customNetworkRefs ?? [])
      add(`${qualifiedKind(ref)}/${ref.name}`, { customNetworkRefs: [ref] });
  }
  return [...entries.values()];
}

function rolloutFrom(traces: [Trace, ...Trace[]]): Rollout {
  const [{ rollout: name, object }] = traces;
  const noWorkload = { apiVersion: DEPLOYMENTS.apiVersion, kind: DEPLOYMENTS.kind, name: '' };
  const workloadRef = traces.find((trace) => trace.workloadRef)?.workloadRef ?? noWorkload;
  const aborted = traces.map((trace) => trace.object.metadata.annotations?.[ABORTED]).find(Boolean);
  const inPlace = traces.some((trace) => undoRecords(trace.object).get(ORIGINAL)?.details.originals?.length);
  const metadata: Rollout['metadata'] = {
    name,
    namespace: object.metadata.namespace,
    uid: 'vanished',
    deletionTimestamp: object.metadata.creationTimestamp,
    finalizers: [FINALIZER],
    annotations: aborted ? { [ABORT]: aborted } : {},
  };
  const canary = {
    enableExtraWorkloadForCanary: !inPlace,
    disableGenerateCanaryService: traces.some(({ sharesService }) => sharesService),
    trafficRoutings: routingsFrom(traces),
  };
  const spec = { workloadRef, disabled: false, strategy: { canary } };
  return { apiVersion: ROLLOUTS.apiVersion, kind: ROLLOUTS.kind, metadata, spec };
}

/** What Rollouts that are not among `objects` have left on those that are. */
export function findLeftovers(objects: KubeObject[]): Leftovers[] {
  const key = ({ metadata }: KubeObject, name: string): string => `${metadata.namespace ?? ''}/${name}`;
  const living = new Set<string>();
  for (const each of objects) {
    if (sameKind(each, ROLLOUTS)) living.add(key(each, each.metadata.name));
    if (sameKind(each, TRAFFIC_ROUTINGS)) living.add(key(each, patchOwnerName(each.metadata.name)));
  }
  const byRollout = new Map<string, [Trace, ...Trace[]]>();
  for (const trace of objects.flatMap((object) => [...tracesOn(object)])) {
    const owner = key(trace.object, trace.rollout);
    if (!living.has(owner)) byRollout.set(owner, [trace, ...(byRollout.get(owner) ?? [])]);
  }
  return [...byRollout.values()].map((traces) => ({
    standIn: rolloutFrom(traces),
    descriptions: traces.map(({ object, what }) => `${resourceId(object, object.metadata.name)}: ${what}`).sort(),
  }));
}
