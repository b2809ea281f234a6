import { CONTROLLER_REVISION_HASH } from '../../core/api/keys.js';
import { ADVANCED_DAEMON_SETS, DAEMON_SETS, type WorkloadObject } from '../../core/api/workload-kinds.js';
import { PODS } from '../../core/objects/kinds.js';
import { isLive, isReady } from '../../core/objects/pods.js';
import { podsIn } from '../../core/workloads/limits.js';
import { rollsItself } from '../../core/workloads/pod-set.js';
import type { Store } from '../store.js';
import { createPod, managed, ownedBy } from './owned.js';
import { labelled, updateRevision } from './revisions.js';

const MODEL_NODES = 4;

/** A node gets its next pod once its last has gone. Only OpenKruise's kind has a partition. */
function syncDaemonSet(store: Store, set: WorkloadObject): void {
  const update = updateRevision(store, set);
  const pods = ownedBy(store, PODS, set);
  const { partition, maxUnavailable } = set.spec.updateStrategy?.rollingUpdate ?? {};
  for (let count = pods.length; count < MODEL_NODES; count++)
    createPod(store, set, labelled(update, CONTROLLER_REVISION_HASH, update.hash));

  const old = pods.filter((pod) => isLive(pod) && pod.metadata.labels?.[CONTROLLER_REVISION_HASH] !== update.hash);
  const affordable = MODEL_NODES - pods.filter(isReady).length < Math.max(1, podsIn(maxUnavailable, MODEL_NODES));
  const next = old.find((pod) => !isReady(pod)) ?? (affordable ? old.at(-1) : undefined);
  if (next && rollsItself(set) && old.length > podsIn(partition, MODEL_NODES)) store.delete(PODS, next.metadata);
  store.setStatus(set, { observedGeneration: set.metadata.generation, desiredNumberScheduled: MODEL_NODES });
}

export function syncDaemonSets(store: Store): void {
  for (const type of [DAEMON_SETS, ADVANCED_DAEMON_SETS])
    for (const set of managed(store, type)) syncDaemonSet(store, set);
}
