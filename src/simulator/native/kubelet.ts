import { PODS, type Pod } from '../../core/objects/kinds.js';
import { sameKind } from '../../core/objects/object.js';
import { preStopSeconds } from '../../core/objects/pods.js';
import type { VirtualClock } from '../clock.js';
import type { Change, Store } from '../store.js';

/**
 * The ms that a pod takes to become ready. A function may instead give the reason why a pod never does, and may change
 * its answer, so it is asked about every pod in every step.
 */
export type PodStart = number | ((pod: Pod) => number | string);

function statusOf(ready: boolean, reason?: string): Pod['status'] {
  const conditions = [{ type: 'Ready', status: ready ? 'True' : 'False' }];
  return reason
    ? { conditions, containerStatuses: [{ name: 'main', state: { waiting: { reason } } }] }
    : { conditions };
}

/** Starts and stops pods. */
export class Kubelet {
  /** When a pod next becomes ready or stops. */
  due = Infinity;
  /** By UID. A pod is synced again once it changes, its `start` changes, or it is `due`. */
  private readonly pods = new Map<string | undefined, { pod: Pod; start?: number | string; due: number }>();

  constructor(
    private readonly store: Store,
    private readonly clock: VirtualClock,
    private readonly podStart: PodStart,
  ) {}

  sync(changes: Change[]): void {
    for (const { object, gone } of changes) {
      if (gone) this.pods.delete(object.metadata.uid);
      else if (sameKind(object, PODS)) this.pods.set(object.metadata.uid, { pod: object as Pod, due: 0 });
    }
    this.due = Infinity;
    const { podStart } = this;
    for (const known of this.pods.values()) {
      const start = typeof podStart === 'number' ? podStart : podStart(known.pod);
      if (start !== known.start || known.due <= this.clock.elapsed) known.due = this.syncPod(known.pod, start);
      known.start = start;
      this.due = Math.min(this.due, known.due);
      if (typeof podStart === 'number' && known.due === Infinity) this.pods.delete(known.pod.metadata.uid);
    }
  }

  /** Returns when the pod next becomes ready or stops. */
  private syncPod(pod: Pod, start: number | string): number {
    const { store, clock } = this;
    const { creationTimestamp, deletionTimestamp, deletionGracePeriodSeconds } = pod.metadata;
    const due = deletionTimestamp
      ? clock.elapsedAt(deletionTimestamp) + 1000 * (preStopSeconds(pod.spec) ?? 0)
      : clock.elapsedAt(creationTimestamp) + (typeof start === 'number' ? start : Infinity);
    const reached = due <= clock.elapsed;
    if (reached && deletionGracePeriodSeconds) store.delete(PODS, pod.metadata, { force: true });
    else store.setStatus(pod, statusOf(reached && !deletionTimestamp, typeof start === 'string' ? start : undefined));
    return reached ? Infinity : due;
  }
}
