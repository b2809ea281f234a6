import { DateTime } from 'luxon';
import { evictionRequest, evictionVerdict } from '../../../../src/core/api/eviction.js';
import { isPodOf } from '../../../../src/core/api/workload-kinds.js';
import { PODS } from '../../../../src/core/objects/kinds.js';
import { splittingRollouts } from '../../../../src/core/reconcile/admit.js';
import { indexKeys } from '../../../../src/core/reconcile/relations.js';

/** Sluice's webhook for evictions. It does not wait for the leader's answer, so a first attempt is always put off. */
export function admitEviction(store, pod) {
  const cache = { find: (type, key) => store.find(type, indexKeys, key) };
  if (!splittingRollouts(cache, pod.metadata.namespace).some((rollout) => isPodOf(rollout, pod))) return true;
  const now = DateTime.fromISO(store.clock.timestamp());
  const { kind } = evictionVerdict(pod, now);
  if (kind === 'unrequested') store.patch(PODS, pod.metadata, evictionRequest(pod, now));
  return kind === 'allowed';
}
