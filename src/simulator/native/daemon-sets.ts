import { CONTROLLER_REVISION_HASH } from '../../core/api/keys.js';
import { type WorkloadObject } from '../../core/api/workload-kinds.js';
import { PODS } from '../../core/objects/kinds.js';
import { isLive, isReady } from '../../core/objects/pods.js';
import type { Store } from '../store.js';
import { podsIn } from './limits.js';
import { createPod } from './owned.js';
import { labelled, updateRevision } from './revisions.js';

const NODES = 4;

/** A node gets its next pod once its last has gone. Only OpenKruise's kind has a partition. */
export function syncDaemonSet(store: Store, set: WorkloadObject): void {
  const update = updateRevision(store, set);
  const pods = store.controlledBy(set, PODS);
  const { partition, maxUnavailable } = set.spec.updateStrategy?.rollingUpdate ?? {};
  for (let count = pods.length; count < NODES; count++)
    createPod(store, set, labelled(update.template, CONTROLLER_REVISION_HASH, update.hash));

  const old = pods.filter((pod) => isLive(pod) && pod.metadata.labels?.[CONTROLLER_REVISION_HASH] !== update.hash);
  const mayDeleteReady = NODES - pods.filter(isReady).length < Math.max(1, podsIn(maxUnavailable, NODES));
  const next = old.find((pod) => !isReady(pod)) ?? (mayDeleteReady ? old.at(-1) : undefined);
  const rolls = set.spec.updateStrategy?.type !== 'OnDelete';
  if (next && rolls && old.length > podsIn(partition, NODES)) store.delete(PODS, next.metadata);
  store.setStatus(set, { observedGeneration: set.metadata.generation, desiredNumberScheduled: NODES });
}
