import { PODS, type ReplicaSet } from '../../core/objects/kinds.js';
import { isLive, isReady } from '../../core/objects/pods.js';
import type { Store } from '../store.js';
import { createPod, ownedBy } from './owned.js';

/** When it shrinks, pods that are not ready go first, and then the newest. */
export function syncReplicaSet(store: Store, set: ReplicaSet): void {
  const wanted = set.spec.replicas ?? 1;
  const pods = ownedBy(store, PODS, set).filter(isLive);
  const ready = pods.filter(isReady);
  for (let count = pods.length; count < wanted; count++) createPod(store, set, set.spec.template);
  if (pods.length > wanted) {
    for (const { metadata } of [...ready, ...pods.filter((pod) => !isReady(pod))].slice(wanted))
      store.delete(PODS, metadata);
  }
  const counts = { replicas: pods.length, readyReplicas: ready.length, availableReplicas: ready.length };
  store.setStatus(set, { observedGeneration: set.metadata.generation, ...counts });
}
