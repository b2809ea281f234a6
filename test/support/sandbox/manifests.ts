// Objects that act on the sample's workload. They serve in the sandbox and in the simulator alike.

export const REQUESTS = { cpu: '100m', memory: '100Mi' };

const metadata = { name: 'web' };

/** It needs pods that have requests. `target` is a percentage of those, or a quantity. */
export function autoscaler({
  kind = 'Deployment',
  resource = 'memory',
  target = 100,
  min = 1,
  max = 10,
  behavior,
} = {}) {
  const goal =
    typeof target === 'number'
      ? { type: 'Utilization', averageUtilization: target }
      : { type: 'AverageValue', averageValue: target };
  const spec = {
    scaleTargetRef: { apiVersion: 'apps/v1', kind, name: 'web' },
    minReplicas: min,
    maxReplicas: max,
    metrics: [{ type: 'Resource', resource: { name: resource, target: goal } }],
    ...(behavior && { behavior }),
  };
  return { apiVersion: 'autoscaling/v2', kind: 'HorizontalPodAutoscaler', metadata, spec };
}

export function disruptionBudget(spec) {
  const selector = { matchLabels: { app: 'web' } };
  return { apiVersion: 'policy/v1', kind: 'PodDisruptionBudget', metadata, spec: { selector, ...spec } };
}

export function podQuota(pods) {
  return { apiVersion: 'v1', kind: 'ResourceQuota', metadata, spec: { hard: { pods: String(pods) } } };
}
