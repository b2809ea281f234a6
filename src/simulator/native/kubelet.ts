import { PODS, type Pod } from '../../core/objects/kinds.js';
import { preStopSeconds } from '../../core/objects/pods.js';
import type { VirtualClock } from '../clock.js';
import type { Store } from '../store.js';

/** The ms that a pod takes to become ready, or the reason why it never does. */
export type PodStart = (pod: Pod) => number | string;

function statusOf(ready: boolean, reason?: string): Pod['status'] {
  const conditions = [{ type: 'Ready', status: ready ? 'True' : 'False' }];
  return reason
    ? { conditions, containerStatuses: [{ name: 'main', state: { waiting: { reason } } }] }
    : { conditions };
}

/** Starts and stops pods, and returns when it next has to. */
export function runPods(store: Store, clock: VirtualClock, podStart: PodStart): number {
  let next = Infinity;
  for (const pod of store.list(PODS)) {
    const { creationTimestamp, deletionTimestamp, deletionGracePeriodSeconds } = pod.metadata;
    const start = podStart(pod);
    const due = deletionTimestamp
      ? clock.elapsedAt(deletionTimestamp) + 1000 * (preStopSeconds(pod.spec) ?? 0)
      : clock.elapsedAt(creationTimestamp) + (typeof start === 'number' ? start : Infinity);
    const reached = due <= clock.elapsed;
    if (!reached) next = Math.min(next, due);
    if (reached && deletionGracePeriodSeconds) store.delete(PODS, pod.metadata, { force: true });
    else store.setStatus(pod, statusOf(reached && !deletionTimestamp, typeof start === 'string' ? start : undefined));
  }
  return next;
}
