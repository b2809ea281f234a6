import { PODS } from '../../../src/core/objects/kinds.js';
import { kubectl } from './kubectl.js';

const REFUSALS = /violate the pod's disruption budget|more than one PodDisruptionBudget|is in a release, and/;

/** The eviction API. Resolves to false if a PodDisruptionBudget or Sluice refuses. */
export async function evict(sandbox, { namespace, name }) {
  const eviction = { apiVersion: 'policy/v1', kind: 'Eviction', metadata: { namespace, name } };
  const file = sandbox.supervisor.write(`eviction-${namespace}-${name}.json`, JSON.stringify(eviction));
  try {
    await kubectl(sandbox, 'create', '--raw', `/api/v1/namespaces/${namespace}/pods/${name}/eviction`, '-f', file);
    return true;
  } catch (error) {
    if (REFUSALS.test(error.message)) return false;
    throw error;
  }
}

/** Evicts a pod as a kubelet under memory pressure does: its server ends at once, and its object stays. */
export function failPod({ client }, name) {
  const lastTransitionTime = new Date().toISOString();
  const conditions = [
    { type: 'PodScheduled', status: 'True', lastTransitionTime },
    { type: 'Ready', status: 'False', reason: 'PodFailed', lastTransitionTime },
  ];
  const status = { phase: 'Failed', reason: 'Evicted', message: 'The node was low on resource: memory.', conditions };
  return client.patch(PODS, name, { type: 'merge', subresource: 'status', body: { status } });
}
