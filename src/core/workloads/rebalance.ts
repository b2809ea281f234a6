import { omit } from '../objects/json.js';
import { REPLICA_SETS, type ReplicaSet } from '../objects/kinds.js';
import { edit, type Write } from '../objects/write.js';
import { availableOf, DESIRED_REPLICAS, isActive, sizeOf, total } from './replica-sets.js';

type TargetOf = (replicaSet: ReplicaSet) => number;

export interface Bounds {
  /** The most pods in all. */
  ceiling: number;
  /** The fewest available pods. */
  floor: number;
}

/** With the annotation, Kubernetes empties one ReplicaSet as soon as the other is full, paused or not. */
function resize(replicaSet: ReplicaSet, replicas: number): Write | undefined {
  return edit(REPLICA_SETS, replicaSet, ({ metadata, spec }) => {
    metadata.annotations &&= omit(metadata.annotations, DESIRED_REPLICAS);
    spec.replicas = replicas;
  });
}

export function removeDesiredReplicas(replicaSets: ReplicaSet[]): Write | undefined {
  const annotated = replicaSets.find(
    (each) => isActive(each) && each.metadata.annotations?.[DESIRED_REPLICAS] !== undefined,
  );
  return annotated && resize(annotated, sizeOf(annotated));
}

/** How large a ReplicaSet of `size` may now become on its way to `target`. */
export function grownSize(replicaSets: ReplicaSet[], size: number, target: number, { ceiling }: Bounds): number {
  // Kubernetes refills a ReplicaSet that is the only one with pods, so the second starts at 1 even with no surge.
  const least = size === 0 && replicaSets.filter(isActive).length <= 1 ? 1 : 0;
  return Math.min(target, size + Math.max(least, ceiling - total(replicaSets, sizeOf)));
}

/** The next write that moves the ReplicaSets towards their targets within the bounds, if one is possible now. */
export function rebalance(replicaSets: ReplicaSet[], targetOf: TargetOf, bounds: Bounds): Write | undefined {
  for (const each of replicaSets) {
    const grown = grownSize(replicaSets, sizeOf(each), targetOf(each), bounds);
    if (grown > sizeOf(each)) return resize(each, grown);
  }
  if (replicaSets.some(({ metadata, status }) => (status?.observedGeneration ?? 0) < (metadata.generation ?? 0)))
    return undefined;
  const removable = Math.max(0, total(replicaSets, availableOf) - bounds.floor);
  const surplus = replicaSets.filter((each) => sizeOf(each) > targetOf(each)).sort((a, b) => targetOf(a) - targetOf(b));
  // Unavailable pods go first, at no cost; then those of revisions that are to keep none.
  const next = surplus.find((each) => availableOf(each) < sizeOf(each)) ?? (removable > 0 ? surplus[0] : undefined);
  if (!next) return undefined;
  const unavailable = sizeOf(next) - availableOf(next);
  return resize(next, Math.max(targetOf(next), sizeOf(next) - (unavailable || removable)));
}
