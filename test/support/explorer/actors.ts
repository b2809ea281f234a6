import { PODS } from '../../../src/core/objects/kinds.js';
import { NODES } from '../../../src/simulator/native/nodes.js';

// What else happens in a cluster, as things that a scenario can do to a run.

const TARGET = 50;

function create(run, apiVersion, kind, spec, name = 'web') {
  return run.store.create({ apiVersion, kind, metadata: { ...run.name, name }, spec });
}

/** Sets each pod's use, as a multiple of the autoscaler's target. */
export function setUsage(run, ratioOf) {
  run.simulator.usage = (pod) => TARGET * ratioOf(pod);
}

export function addAutoscaler(run, { resource = 'memory', minReplicas, maxReplicas = 50, ratio }) {
  const metrics = [
    { type: 'Resource', resource: { name: resource, target: { type: 'Utilization', averageUtilization: TARGET } } },
  ];
  const { apiVersion, kind } = run.types.workload;
  const scaleTargetRef = { apiVersion, kind, name: 'web' };
  create(run, 'autoscaling/v2', 'HorizontalPodAutoscaler', { scaleTargetRef, minReplicas, maxReplicas, metrics });
  run.autoscaled = true;
  setUsage(run, () => ratio);
}

export function addBudget(run, limit) {
  create(run, 'policy/v1', 'PodDisruptionBudget', { selector: { matchLabels: { app: 'web' } }, ...limit });
}

/** Returns what lifts it. */
export function addQuota(run, pods) {
  const quota = create(run, 'v1', 'ResourceQuota', { hard: { pods: String(pods) } }, 'team');
  return () => run.store.delete(quota, quota.metadata);
}

/** A second Deployment whose pods the Service selects. */
export function addSpotDeployment(run, replicas = 2, kind = 'Deployment') {
  const labels = { app: 'web', pool: 'spot' };
  const template = { metadata: { labels }, spec: { containers: [{ name: 'web', image: 'spot:spot', lifecycle: { preStop: { sleep: { seconds: 2 } } } }] } };
  return create(run, 'apps/v1', kind, { replicas, selector: { matchLabels: labels }, template }, 'web-spot');
}

/** The kubelet kills them at once, so requests fail until the proxy has heard of it and of what the controller does. */
export function killPods(run, pods) {
  const { lagMs, lossUntil } = run.promises.allowance;
  run.promises.expectLoss(Math.max(lagMs + 1500, lossUntil - run.now));
  for (const { metadata } of pods) run.simulator.failPod(metadata);
}

/** Drains each node in turn, as an upgrade of the cluster does. Resolves to those that could not be emptied. */
export async function drainEveryNode(run) {
  const blocked = [];
  for (const {
    metadata: { name },
  } of run.store.list(NODES)) {
    const isEmpty = () => !run.store.list(PODS).some(({ spec }) => spec.nodeName === name);
    run.simulator.drain(name);
    if (!(await run.simulator.run(100_000, isEmpty))) blocked.push(name);
    run.simulator.uncordon(name);
  }
  return blocked;
}
