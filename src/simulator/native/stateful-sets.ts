import { CONTROLLER_REVISION_HASH } from '../../core/api/keys.js';
import {
  ADVANCED_STATEFUL_SETS,
  replicasOf,
  STATEFUL_SETS,
  type WorkloadObject,
} from '../../core/api/workload-kinds.js';
import { PODS, type Pod } from '../../core/objects/kinds.js';
import { isReady } from '../../core/objects/pods.js';
import { podsIn } from '../../core/workloads/limits.js';
import { rollsItself } from '../../core/workloads/pod-set.js';
import type { Store } from '../store.js';
import { createPod, managed, ownedBy } from './owned.js';
import { currentRevision, labelled, updateRevision } from './revisions.js';

const ordinalOf = ({ metadata: { name } }: Pod): number => Number(name.slice(name.lastIndexOf('-') + 1));

/** OrderedReady: one move at a time, and none while a pod below is not ready. */
function syncStatefulSet(store: Store, set: WorkloadObject): void {
  const wanted = replicasOf(set);
  const [current, update] = [currentRevision(store, set), updateRevision(store, set)];
  const partition = rollsItself(set) ? podsIn(set.spec.updateStrategy?.rollingUpdate?.partition, wanted) : 0;
  const pods = ownedBy(store, PODS, set).sort((a, b) => ordinalOf(a) - ordinalOf(b));
  const isUpdated = (pod: Pod): boolean => pod.metadata.labels?.[CONTROLLER_REVISION_HASH] === update.name;

  const blocked = Array.from({ length: wanted }, (_, ordinal) => ordinal).find(
    (ordinal) => !pods.some((pod) => ordinalOf(pod) === ordinal && isReady(pod)),
  );
  const outdated = pods.findLast(
    (pod) => ordinalOf(pod) >= wanted || (rollsItself(set) && ordinalOf(pod) >= partition && !isUpdated(pod)),
  );
  if (blocked === undefined && outdated) store.delete(PODS, outdated.metadata);
  if (blocked !== undefined && !pods.some((pod) => ordinalOf(pod) === blocked)) {
    const revision = blocked < partition ? current : update;
    createPod(store, set, labelled(revision, CONTROLLER_REVISION_HASH, revision.name), String(blocked));
  }
  const updatedReplicas = pods.filter(isUpdated).length;
  store.setStatus(set, {
    observedGeneration: set.metadata.generation,
    replicas: pods.length,
    updatedReplicas,
    currentRevision: blocked === undefined && updatedReplicas === pods.length ? update.name : current.name,
    updateRevision: update.name,
  });
}

export function syncStatefulSets(store: Store): void {
  for (const type of [STATEFUL_SETS, ADVANCED_STATEFUL_SETS])
    for (const set of managed(store, type)) syncStatefulSet(store, set);
}
