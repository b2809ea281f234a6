import { workloadTypeOf, type WorkloadObject } from '../core/api/workload-kinds.js';
import { sameKind, type KubeObject } from '../core/objects/object.js';
import { FILTERED_TYPES } from './cache/relevance.js';

// A decision reads every pod, and a release changes every pod. A decision for each change would take quadratic time.

const SHORTEST_MS = 20;
const MS_PER_POD = 0.4;
const LONGEST_MS = 2000;
const LONGEST_FOR_LATENCY_MS = 400;

/** Whether this is one of the many changes that Kubernetes makes as pods come and go. */
export function comesInStreams(object: KubeObject, previous: KubeObject | undefined): boolean {
  if (FILTERED_TYPES.some((type) => sameKind(object, type))) return true;
  const sameSpec = previous !== object && previous?.metadata.generation === object.metadata.generation;
  return sameSpec && workloadTypeOf(object) !== undefined;
}

/** For how long such changes are collected. While the API server is slow, so is Kubernetes, and they come further apart. */
export function batchMsFor(workload: WorkloadObject | undefined, writeMs: number): number {
  const pods = workload?.status?.replicas ?? workload?.status?.desiredNumberScheduled ?? 0;
  return Math.min(Math.max(SHORTEST_MS + MS_PER_POD * pods, Math.min(2 * writeMs, LONGEST_FOR_LATENCY_MS)), LONGEST_MS);
}
