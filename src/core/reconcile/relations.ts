import { asReleased } from '../api/as-released.js';
import { OWNER } from '../api/keys.js';
import { ROLLOUTS, routingsOf, type Rollout } from '../api/rollout.js';
import { TRAFFIC_ROUTINGS } from '../api/traffic-routing.js';
import { workloadTypeOf } from '../api/workload-kinds.js';
import { DEPLOYMENTS, ENDPOINT_SLICES, PODS, REPLICA_SETS, SERVICE_NAME, SERVICES } from '../objects/kinds.js';
import { controllerOf } from '../objects/metadata.js';
import {
  fitName,
  groupOf,
  nameOf,
  sameKind,
  type Kind,
  type KubeObject,
  type ObjectName,
  type ResourceType,
} from '../objects/object.js';
import { routeRefs } from '../traffic/route-refs.js';
import { sharedRouteName } from '../traffic/shared-route.js';
import { holdOwner } from '../workloads/hold-record.js';
import type { Cache } from './ports.js';

/** Every Rollout needs these. Other kinds are watched once a Rollout names them. */
export const WATCHED_TYPES: ResourceType[] = [
  ROLLOUTS,
  TRAFFIC_ROUTINGS,
  DEPLOYMENTS,
  REPLICA_SETS,
  PODS,
  SERVICES,
  ENDPOINT_SLICES,
];

/** The index key of whatever refers to this object, or belongs to it. */
export function keyTo(type: Kind, { namespace = '', name }: ObjectName): string {
  return `${namespace}/${type.kind}.${groupOf(type)}/${name}`;
}

/** The index key of a Rollout and of all that carries its label or its hold. */
export function labelKey({ namespace, name }: ObjectName): string {
  return keyTo(ROLLOUTS, { namespace, name: fitName(name) });
}

export function isRollout(object: KubeObject): object is Rollout {
  return sameKind(object, ROLLOUTS);
}

export function indexKeys(object: KubeObject): string[] {
  const { namespace, labels } = object.metadata;
  const key = (type: Kind | undefined, name: string | undefined): string[] =>
    type && name ? [keyTo(type, { namespace, name })] : [];
  if (isRollout(object)) {
    const references = [...new Set([object, asReleased(object)])].flatMap((rollout) => [
      ...key(rollout.spec.workloadRef, rollout.spec.workloadRef.name),
      ...key(TRAFFIC_ROUTINGS, sharedRouteName(rollout)),
      ...routingsOf(rollout).flatMap(({ service }) => key(SERVICES, service)),
      ...routeRefs(rollout).flatMap((ref) => key(ref, ref.name)),
    ]);
    return [labelKey(object.metadata), ...references];
  }
  // All of a namespace's are found under the empty name.
  if (sameKind(object, TRAFFIC_ROUTINGS)) return [keyTo(object, { namespace, name: '' })];
  const parent = controllerOf(object);
  const belongsTo = sameKind(object, ENDPOINT_SLICES)
    ? key(SERVICES, labels?.[SERVICE_NAME])
    : key(parent, parent?.name);
  const holder = workloadTypeOf(object) && holdOwner(object);
  return [...key(ROLLOUTS, holder ? fitName(holder) : labels?.[OWNER]), ...belongsTo];
}

/** The Rollouts that a change to `object` may concern. */
export function concernedRollouts(cache: Cache, object: KubeObject): ObjectName[] {
  const parent = sameKind(object, PODS) ? controllerOf(object) : undefined;
  const replicaSet = parent && cache.get(REPLICA_SETS, { namespace: object.metadata.namespace, name: parent.name });
  const keys = [keyTo(object, object.metadata), ...indexKeys(object), ...(replicaSet ? indexKeys(replicaSet) : [])];
  const others = keys.flatMap((key) => cache.find(ROLLOUTS, key));
  return (isRollout(object) ? [object, ...others] : others).map(nameOf);
}
