import { POD_TEMPLATE_HASH } from '../../core/api/keys.js';
import { replicasOf, type WorkloadObject } from '../../core/api/workload-kinds.js';
import { PODS, type Pod } from '../../core/objects/kinds.js';
import { isReady } from '../../core/objects/pods.js';
import type { Store } from '../store.js';
import { conditionOf, stamped, type TimedCondition } from './conditions.js';
import { podsIn } from './limits.js';
import { createPod } from './owned.js';
import { availableAt, isActive, nextAvailableAt } from './pods.js';
import { currentRevision, labelled, truncateHistory, updateRevision } from './revisions.js';

const FAILED_SCALE = 'FailedScale';

interface Limits {
  stayOld: number;
  maxSurge: number;
  maxUnavailable: number;
}

/** Under OnDelete, OpenKruise discards the rest of the strategy. */
function limitsOf(set: WorkloadObject): Limits {
  const wanted = replicasOf(set);
  const { updateStrategy = {} } = set.spec;
  const { partition, maxSurge, maxUnavailable = '20%' } = updateStrategy.type === 'OnDelete' ? {} : updateStrategy;
  // A percentage below 100 leaves one of several pods to be updated.
  const most = wanted > 1 && typeof partition === 'string' && podsIn(partition, wanted) < wanted ? wanted - 1 : wanted;
  const surge = Math.ceil(podsIn(maxSurge, wanted));
  return {
    stayOld: Math.min(most, Math.ceil(podsIn(partition, wanted))),
    maxSurge: surge,
    maxUnavailable: (surge > 0 ? Math.floor : Math.ceil)(podsIn(maxUnavailable, wanted)),
  };
}

/** For the update types ReCreate and OnDelete. No real controller has been compared with it. */
export function syncCloneSet(store: Store, set: WorkloadObject): number {
  const { clock } = store;
  const { minReadySeconds, updateStrategy } = set.spec;
  const wanted = replicasOf(set);
  const { stayOld, maxSurge, maxUnavailable } = limitsOf(set);
  const [current, update] = [currentRevision(store, set), updateRevision(store, set)];
  const pods = store.controlledBy(set, PODS).filter(isActive);
  const isUpdated = (pod: Pod): boolean => pod.metadata.labels?.[POD_TEMPLATE_HASH] === update.hash;
  const [updated, old] = [pods.filter(isUpdated), pods.filter((pod) => !isUpdated(pod))];
  const oldAbovePartition = Math.max(0, old.length - stayOld);
  const newMissing = Math.max(0, wanted - stayOld - updated.length);
  const missing = wanted + Math.min(maxSurge, oldAbovePartition, newMissing) - pods.length;
  let refusal: string | undefined;
  for (let added = 0; added < missing && !refusal; added++) {
    const revision = old.length + added < stayOld ? current : update;
    refusal = createPod(store, set, labelled(revision.template, POD_TEMPLATE_HASH, revision.hash));
  }
  if (missing <= 0) {
    // Old pods go to be replaced, and new ones only if there are too many. One that is not ready can always go.
    const oldToGo = Math.min(oldAbovePartition, updateStrategy?.type === 'OnDelete' ? -missing : Infinity);
    const [candidates, count] = oldToGo > 0 ? [old, oldToGo] : [updated, -missing];
    const available = pods.filter((pod) => availableAt(clock, pod, minReadySeconds) <= clock.elapsed).length;
    const spare = Math.max(0, available - wanted + maxUnavailable);
    const ready = candidates.filter(isReady).reverse().slice(0, spare);
    for (const { metadata } of [...candidates.filter((pod) => !isReady(pod)), ...ready].slice(0, count))
      store.delete(PODS, metadata);
  }
  truncateHistory(store, set, POD_TEMPLATE_HASH, [current, update]);
  // Each try names another pod, so keeping the first message lets the status come to rest.
  const failure = (message: string): TimedCondition =>
    conditionOf(set, FAILED_SCALE) ?? stamped(clock, set, { type: FAILED_SCALE, status: 'True', message });
  store.setStatus(set, {
    observedGeneration: set.metadata.generation,
    replicas: pods.length,
    updatedReplicas: updated.length,
    currentRevision: old.length === 0 && updated.filter(isReady).length >= wanted ? update.name : current.name,
    updateRevision: update.name,
    ...(refusal && { conditions: [failure(refusal)] }),
  });
  return nextAvailableAt(clock, pods, minReadySeconds);
}
