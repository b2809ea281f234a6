import { PODS } from '../../../../src/core/objects/kinds.js';
import { resourceType } from '../../../../src/core/objects/object.js';
import { hasFinished } from '../../../../src/simulator/native/pods.js';

export const RESOURCE_QUOTAS = resourceType('v1', 'ResourceQuota', 'resourcequotas');

const podQuotas = (store) => store.list(RESOURCE_QUOTAS).filter(({ spec }) => spec.hard?.pods !== undefined);

/** A terminating pod still counts, and a finished one does not. */
function usedPods(store, namespace) {
  return store.list(PODS).filter((pod) => pod.metadata.namespace === namespace && !hasFinished(pod)).length;
}

/** Why a quota has no room for one more pod in the namespace. */
export function quotaRefusal(store, namespace) {
  for (const { metadata, spec } of podQuotas(store).filter(({ metadata }) => metadata.namespace === namespace)) {
    const used = usedPods(store, namespace);
    if (used >= Number(spec.hard.pods))
      return `exceeded quota: ${metadata.name}, requested: pods=1, used: pods=${used}, limited: pods=${spec.hard.pods}`;
  }
  return undefined;
}

/** Writes the status of each ResourceQuota. It knows only `hard.pods`. */
export class QuotaController {
  watches = [RESOURCE_QUOTAS, PODS];

  constructor(store) {
    this.store = store;
  }

  sync() {
    for (const quota of podQuotas(this.store)) {
      const used = { pods: String(usedPods(this.store, quota.metadata.namespace)) };
      this.store.setStatus(quota, { hard: { pods: String(quota.spec.hard.pods) }, used });
    }
  }
}
