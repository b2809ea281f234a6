import type { Pod } from '../objects/kinds.js';
import { controllerOf } from '../objects/metadata.js';
import { matchesSelector } from '../objects/selector.js';
import { podsIn } from './limits.js';
import { sizeOf } from './replica-sets.js';
import type { WorkloadObjects } from './workload-style.js';

/** How many pods the side of a pod is meant to have, and how many of them must stay ready. */
export interface SideBudget {
  size: number;
  needed: number;
}

/** The pod's PodDisruptionBudget, applied to its side alone as if that were the whole workload of `replicas`. */
export function sideBudget({ replicaSets, canary, budgets }: WorkloadObjects, replicas: number, pod: Pod): SideBudget {
  const replicaSet = [...replicaSets, ...canary.replicaSets].find(
    ({ metadata }) => metadata.uid === controllerOf(pod)?.uid,
  );
  const size = replicaSet ? sizeOf(replicaSet) : replicas;
  const budget = budgets.find(({ spec: { selector } }) => selector && matchesSelector(selector, pod.metadata.labels));
  const { minAvailable, maxUnavailable } = budget?.spec ?? {};
  if (maxUnavailable !== undefined) return { size, needed: size - Math.ceil(podsIn(maxUnavailable, size)) };
  if (typeof minAvailable !== 'number') return { size, needed: Math.ceil(podsIn(minAvailable, size)) };
  return { size, needed: Math.max(Math.min(minAvailable, 1), size - (replicas - minAvailable)) };
}
