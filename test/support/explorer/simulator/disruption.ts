import { POD_DISRUPTION_BUDGETS, PODS } from '../../../../src/core/objects/kinds.js';
import { controllerOf } from '../../../../src/core/objects/metadata.js';
import { isReady } from '../../../../src/core/objects/pods.js';
import { matchesSelector } from '../../../../src/core/objects/selector.js';
import { stamped } from '../../../../src/simulator/native/conditions.js';
import { podsIn } from '../../../../src/simulator/native/limits.js';
import { isActive } from '../../../../src/simulator/native/pods.js';
import { admitEviction } from './eviction-webhook.js';

const covers = ({ metadata, spec }, pod) =>
  pod.metadata.namespace === metadata.namespace && spec.selector && matchesSelector(spec.selector, pod.metadata.labels);

/** The sum of the `replicas` of the pods' workloads. It is NaN if one of them is gone, or has none, as a DaemonSet. */
function expectedScale(store, pods) {
  const workloads = pods.filter(controllerOf).map((pod) => {
    const owner = store.withUid(controllerOf(pod).uid);
    const above = owner?.kind === 'ReplicaSet' ? controllerOf(owner) : undefined;
    return above?.kind === 'Deployment' ? store.withUid(above.uid) : owner;
  });
  const scaleOf = (workload) => (!workload || workload.kind === 'DaemonSet' ? NaN : (workload.spec.replicas ?? 1));
  return [...new Set(workloads)].reduce((sum, workload) => sum + scaleOf(workload), 0);
}

function statusOf(store, budget) {
  const { minAvailable, maxUnavailable } = budget.spec;
  const pods = store.list(PODS).filter((pod) => covers(budget, pod));
  const expectedPods = typeof minAvailable === 'number' ? pods.length : expectedScale(store, pods);
  const condition = (status, reason) => [stamped(store.clock, budget, { type: 'DisruptionAllowed', status, reason })];
  if (Number.isNaN(expectedPods)) {
    const counts = { currentHealthy: 0, desiredHealthy: 0, expectedPods: 0, ...budget.status };
    return { ...counts, disruptionsAllowed: 0, conditions: condition('False', 'SyncFailed') };
  }
  const desiredHealthy =
    maxUnavailable === undefined
      ? Math.ceil(podsIn(minAvailable, expectedPods))
      : Math.max(0, expectedPods - Math.ceil(podsIn(maxUnavailable, expectedPods)));
  const currentHealthy = pods.filter(isReady).length;
  const disruptionsAllowed = expectedPods > 0 ? Math.max(0, currentHealthy - desiredHealthy) : 0;
  const conditions =
    disruptionsAllowed > 0 ? condition('True', 'SufficientPods') : condition('False', 'InsufficientPods');
  const observedGeneration = budget.metadata.generation;
  return { observedGeneration, currentHealthy, desiredHealthy, expectedPods, disruptionsAllowed, conditions };
}

function mayEvict(store, pod) {
  if (!isActive(pod) || (pod.status?.phase ?? 'Pending') === 'Pending') return true;
  const [budget, second] = store.list(POD_DISRUPTION_BUDGETS).filter((each) => covers(each, pod));
  if (!budget || second) return !second;
  const { currentHealthy, desiredHealthy, disruptionsAllowed } = statusOf(store, budget);
  const healthy = desiredHealthy > 0 && currentHealthy >= desiredHealthy;
  return (
    disruptionsAllowed > 0 || (!isReady(pod) && (healthy || budget.spec.unhealthyPodEvictionPolicy === 'AlwaysAllow'))
  );
}

/** The eviction API. Returns whether it deleted the pod. */
export function evict(store, pod) {
  const allowed = admitEviction(store, pod) && mayEvict(store, pod);
  if (allowed) store.delete(PODS, pod.metadata);
  return allowed;
}

/** Writes the status of each PodDisruptionBudget. */
export class DisruptionController {
  watches = [POD_DISRUPTION_BUDGETS, PODS];

  constructor(store) {
    this.store = store;
  }

  sync() {
    for (const budget of this.store.list(POD_DISRUPTION_BUDGETS))
      this.store.setStatus(budget, statusOf(this.store, budget));
  }
}
