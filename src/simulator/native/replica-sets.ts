import { PODS, type Pod, type ReplicaSet } from '../../core/objects/kinds.js';
import { controllerOf } from '../../core/objects/metadata.js';
import type { KubeObject } from '../../core/objects/object.js';
import { isLive, isReady } from '../../core/objects/pods.js';
import type { Store } from '../store.js';
import { createPod } from './owned.js';

/** Files the pods that are not terminating by their controller and readiness, so that a sync need not read each. */
function readinessKeys(pod: KubeObject): string[] {
  return isLive(pod) ? [`${controllerOf(pod)?.uid ?? ''} ${isReady(pod as Pod) ? 'ready' : 'unready'}`] : [];
}

/** When it shrinks, pods that are not ready go first, and then those that have been ready for the shortest time. */
export function syncReplicaSet(store: Store, set: ReplicaSet): void {
  const { uid = '', generation } = set.metadata;
  const wanted = set.spec.replicas ?? 1;
  const ready = store.find(PODS, readinessKeys, `${uid} ready`);
  const pods = ready.concat(store.find(PODS, readinessKeys, `${uid} unready`));
  for (let count = pods.length; count < wanted; count++) createPod(store, set, set.spec.template);
  for (const { metadata } of pods.slice(wanted)) store.delete(PODS, metadata);
  const counts = { replicas: pods.length, readyReplicas: ready.length, availableReplicas: ready.length };
  store.setStatus(set, { observedGeneration: generation, ...counts });
}
