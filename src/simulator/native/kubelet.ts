import { PODS, type Pod } from '../../core/objects/kinds.js';
import { sameKind } from '../../core/objects/object.js';
import { preStopSeconds } from '../../core/objects/pods.js';
import type { Change, Store } from '../store.js';

interface KnownPod {
  pod: Pod;
  due: number;
}

/** Starts and stops pods. */
export class Kubelet {
  /** When a pod next becomes ready or stops. */
  due = Infinity;
  /** By UID. A pod is synced again once it changes or is `due`. */
  private readonly pods = new Map<string | undefined, KnownPod>();

  constructor(
    private readonly store: Store,
    private readonly startMs: number,
  ) {}

  sync(changes: Change[]): void {
    for (const { object, gone } of changes) {
      if (gone) this.pods.delete(object.metadata.uid);
      else if (sameKind(object, PODS)) this.pods.set(object.metadata.uid, { pod: object as Pod, due: 0 });
    }
    this.due = Infinity;
    for (const known of this.pods.values()) {
      this.follow(known);
      this.due = Math.min(this.due, known.due);
    }
  }

  protected follow(known: KnownPod): void {
    if (known.due <= this.store.clock.elapsed) known.due = this.syncPod(known.pod, this.startMs);
    if (known.due === Infinity) this.pods.delete(known.pod.metadata.uid);
  }

  /** Returns when the pod next becomes ready or stops. `details` go into its status. */
  protected syncPod(pod: Pod, startMs: number, details?: Pod['status']): number {
    const { clock } = this.store;
    const { creationTimestamp, deletionTimestamp, deletionGracePeriodSeconds } = pod.metadata;
    const due = deletionTimestamp
      ? clock.elapsedAt(deletionTimestamp) + 1000 * (preStopSeconds(pod.spec) ?? 0)
      : clock.elapsedAt(creationTimestamp) + startMs;
    const reached = due <= clock.elapsed;
    const conditions = [{ type: 'Ready', status: reached && !deletionTimestamp ? 'True' : 'False' }];
    if (reached && deletionGracePeriodSeconds) this.store.delete(PODS, pod.metadata, { force: true });
    else this.store.setStatus(pod, { conditions, ...details });
    return reached ? Infinity : due;
  }
}
