import { PODS, type Pod, type ReplicaSet } from '../../core/objects/kinds.js';
import { controllerOf } from '../../core/objects/metadata.js';
import type { KubeObject } from '../../core/objects/object.js';
import { isReady } from '../../core/objects/pods.js';
import type { Store } from '../store.js';
import { conditionOf, stamped, type TimedCondition } from './conditions.js';
import { createPod } from './owned.js';
import { availableAt, isActive, nextAvailableAt } from './pods.js';

export const REPLICA_FAILURE = 'ReplicaFailure';

/** Files the active pods by their controller and readiness, so that a sync need not read each. */
function readinessKeys(object: KubeObject): string[] {
  const pod = object as Pod;
  return isActive(pod) ? [`${controllerOf(pod)?.uid ?? ''} ${isReady(pod) ? 'ready' : 'unready'}`] : [];
}

/** The condition keeps its first message for as long as any creation fails. */
function failure({ clock }: Store, set: ReplicaSet, message: string): TimedCondition {
  return (
    conditionOf(set, REPLICA_FAILURE) ??
    stamped(clock, set, { type: REPLICA_FAILURE, status: 'True', reason: 'FailedCreate', message })
  );
}

/** When it shrinks, pods that are not ready go first, and then those that have been ready for the shortest time. */
export function syncReplicaSet(store: Store, set: ReplicaSet): number {
  const { clock } = store;
  const { uid = '', generation } = set.metadata;
  const { replicas: wanted = 1, minReadySeconds, template } = set.spec;
  const ready = store.find(PODS, readinessKeys, `${uid} ready`);
  const pods = ready.concat(store.find(PODS, readinessKeys, `${uid} unready`));
  let refusal: string | undefined;
  for (let count = pods.length; count < wanted && !refusal; count++) refusal = createPod(store, set, template);
  for (const { metadata } of pods.slice(wanted)) store.delete(PODS, metadata);
  const available = minReadySeconds
    ? ready.filter((pod) => availableAt(clock, pod, minReadySeconds) <= clock.elapsed)
    : ready;
  store.setStatus(set, {
    observedGeneration: generation,
    replicas: pods.length,
    readyReplicas: ready.length,
    availableReplicas: available.length,
    ...(refusal && { conditions: [failure(store, set, refusal)] }),
  });
  return nextAvailableAt(clock, ready, minReadySeconds);
}
