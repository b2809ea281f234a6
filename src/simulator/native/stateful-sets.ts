import { CONTROLLER_REVISION_HASH } from '../../core/api/keys.js';
import { replicasOf, type WorkloadObject } from '../../core/api/workload-kinds.js';
import { PODS, type Pod } from '../../core/objects/kinds.js';
import { isReady } from '../../core/objects/pods.js';
import { podsIn } from '../../core/workloads/limits.js';
import { rollsItself } from '../../core/workloads/pod-set.js';
import type { Store } from '../store.js';
import { createPod, ownedBy } from './owned.js';
import { currentRevision, labelled, updateRevision } from './revisions.js';

const ordinalOf = ({ metadata: { name } }: Pod): number => Number(name.slice(name.lastIndexOf('-') + 1));

/** OrderedReady: one move at a time, and none while a pod below is not ready. */
export function syncStatefulSet(store: Store, set: WorkloadObject): void {
  const wanted = replicasOf(set);
  const [current, update] = [currentRevision(store, set), updateRevision(store, set)];
  const partition = rollsItself(set) ? podsIn(set.spec.updateStrategy?.rollingUpdate?.partition, wanted) : 0;
  const pods = ownedBy(store, PODS, set);
  const isUpdated = (pod: Pod): boolean => pod.metadata.labels?.[CONTROLLER_REVISION_HASH] === update.name;
  const byOrdinal = new Array<Pod | undefined>(wanted);
  for (const pod of pods) byOrdinal[ordinalOf(pod)] = pod;

  const firstUnready = byOrdinal.findIndex((pod, ordinal) => ordinal < wanted && !(pod && isReady(pod)));
  if (firstUnready < 0) {
    const outdated = byOrdinal.findLast(
      (pod, ordinal) => pod && (ordinal >= wanted || (ordinal >= partition && rollsItself(set) && !isUpdated(pod))),
    );
    if (outdated) store.delete(PODS, outdated.metadata);
  } else if (!byOrdinal[firstUnready]) {
    const revision = firstUnready < partition ? current : update;
    createPod(store, set, labelled(revision, CONTROLLER_REVISION_HASH, revision.name), String(firstUnready));
  }
  const updatedReplicas = pods.filter(isUpdated).length;
  store.setStatus(set, {
    observedGeneration: set.metadata.generation,
    replicas: pods.length,
    updatedReplicas,
    currentRevision: firstUnready < 0 && updatedReplicas === pods.length ? update.name : current.name,
    updateRevision: update.name,
  });
}
