import { POD_DISRUPTION_BUDGETS, PODS } from '../../../src/core/objects/kinds.js';
import { NODES } from '../../../src/simulator/native/nodes.js';
import { RESOURCE_QUOTAS } from './simulator/quotas.js';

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
  const quota = create(
    run,
    'v1',
    'ResourceQuota',
    { hard: { pods: String(pods) } },
    `team${run.store.list(RESOURCE_QUOTAS).length || ''}`,
  );
  return () => run.store.delete(quota, quota.metadata);
}

/** A second Deployment whose pods the Service selects. */
export function addSpotDeployment(run, replicas = 2, kind = 'Deployment') {
  const labels = { app: 'web', pool: 'spot' };
  const template = {
    metadata: { labels },
    spec: { containers: [{ name: 'web', image: 'spot:spot', lifecycle: { preStop: { sleep: { seconds: 2 } } } }] },
  };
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

const scales = ({ newPodsStay }) => !newPodsStay;

const replacesLostPods = ({ newPodsStay, wholeSteps }) => !newPodsStay && !wholeSteps;

/** Each begins something that lasts, and returns what ends it. `applies` says for which workloads it means anything. */
export const ACTORS = {
  'a scaling to 0 and back': {
    applies: scales,
    begin: (run) => {
      const { replicas } = run.get('workload').spec;
      run.scale(0);
      return () => run.scale(replicas);
    },
  },
  'an autoscaler': {
    applies: replacesLostPods,
    begin: (run) => {
      const minReplicas = run.get('workload').spec.replicas;
      if (run.autoscaled) setUsage(run, () => 2);
      else addAutoscaler(run, { minReplicas, maxReplicas: 2 * minReplicas, ratio: 2 });
      // Kubernetes adds pods of the new revision beyond a partition that is open or counts pods.
      if (run.options.replacesPods && run.options.style !== 'partition')
        run.promises.expectExposure(Math.max(30_000, run.promises.allowance.exposureUntil - run.now));
    },
  },
  'an evicted new pod': {
    applies: ({ wholeSteps }) => !wholeSteps,
    begin: (run) =>
      killPods(run, run.pods(run.promises.allowance.tag === 'v1' ? 'v2' : run.promises.allowance.tag).slice(0, 1)),
  },
  'the loss of every stable pod': {
    applies: replacesLostPods,
    begin: (run) => killPods(run, run.pods('v1')),
  },
  'a drain': {
    applies: replacesLostPods,
    begin: (run) => {
      if (!run.store.get(POD_DISRUPTION_BUDGETS, run.name)) addBudget(run, { maxUnavailable: 1 });
      const pods = run.store.list(PODS).filter(({ spec }) => spec.nodeName);
      const { nodeName = 'node-1' } = pods.at(-1)?.spec ?? {};
      run.simulator.drain(nodeName);
      return () => run.simulator.uncordon(nodeName);
    },
  },
  'a full quota': { begin: (run) => addQuota(run, run.tags().length) },
  'an edit to the Service': {
    begin: async (run) => {
      await run.author('service', ({ spec }) => {
        spec.ports = [...spec.ports, { name: `p${spec.ports.length}`, port: 80 + spec.ports.length }];
      });
    },
  },
};
