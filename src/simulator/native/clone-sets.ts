import { POD_TEMPLATE_HASH } from '../../core/api/keys.js';
import { replicasOf, type WorkloadObject } from '../../core/api/workload-kinds.js';
import { PODS, type Pod } from '../../core/objects/kinds.js';
import { isLive, isReady } from '../../core/objects/pods.js';
import type { Store } from '../store.js';
import { podsIn } from './limits.js';
import { createPod } from './owned.js';
import { currentRevision, labelled, updateRevision } from './revisions.js';

/** A minReadySeconds above this counts as never. The simulator knows no other. */
const NEVER_SECONDS = 1e9;

/** From OpenKruise's documentation, for the update type ReCreate. No real controller has been compared with it. */
export function syncCloneSet(store: Store, set: WorkloadObject): void {
  const wanted = replicasOf(set);
  const { partition, maxSurge, maxUnavailable = '20%' } = set.spec.updateStrategy ?? {};
  const [current, update] = [currentRevision(store, set), updateRevision(store, set)];
  const pods = store.controlledBy(set, PODS).filter(isLive);
  const isUpdated = (pod: Pod): boolean => pod.metadata.labels?.[POD_TEMPLATE_HASH] === update.hash;
  const [updated, old] = [pods.filter(isUpdated), pods.filter((pod) => !isUpdated(pod))];
  // A percentage below 100 leaves one of several pods to be updated.
  const most = wanted > 1 && typeof partition === 'string' && podsIn(partition, wanted) < wanted ? wanted - 1 : wanted;
  const stayOld = Math.min(most, Math.ceil(podsIn(partition, wanted)));
  const toUpdate = Math.max(0, old.length - stayOld);
  const surge = Math.min(Math.ceil(podsIn(maxSurge, wanted)), toUpdate);
  const available = (set.spec.minReadySeconds ?? 0) > NEVER_SECONDS ? 0 : pods.filter(isReady).length;
  const minAvailable = wanted - Math.max(Math.floor(podsIn(maxUnavailable, wanted)), surge > 0 ? 0 : 1);

  const missing = wanted + surge - pods.length;
  for (let added = 0; added < missing; added++) {
    const revision = old.length + added < stayOld ? current : update;
    createPod(store, set, labelled(revision.template, POD_TEMPLATE_HASH, revision.hash));
  }
  if (missing <= 0) {
    // Old pods go to be replaced, and new ones only if there are too many. One that is not ready can always go.
    const [candidates, count] = toUpdate > 0 ? [old, toUpdate] : [updated, -missing];
    const spare = Math.max(0, available - minAvailable);
    const ready = candidates.filter(isReady).reverse().slice(0, spare);
    for (const { metadata } of [...candidates.filter((pod) => !isReady(pod)), ...ready].slice(0, count))
      store.delete(PODS, metadata);
  }
  store.setStatus(set, {
    observedGeneration: set.metadata.generation,
    replicas: pods.length,
    updatedReplicas: updated.length,
    currentRevision: old.length === 0 && updated.filter(isReady).length >= wanted ? update.name : current.name,
    updateRevision: update.name,
  });
}
