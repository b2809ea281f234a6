import { PODS, type Pod } from '../../core/objects/kinds.js';
import { sameKind, type KubeObject } from '../../core/objects/object.js';
import { preStopSeconds } from '../../core/objects/pods.js';
import type { Change, Store } from '../store.js';
import { stamped } from './conditions.js';
import { nodeOf, NODES } from './nodes.js';

interface KnownPod {
  pod: Pod;
  due: number;
}

/** Gives pods to the nodes in turn, and starts and stops them. */
export class Kubelet {
  /** When a pod next becomes ready or stops. */
  due = Infinity;
  /** By UID. A pod is synced again once it changes or is `due`. */
  private readonly pods = new Map<string | undefined, KnownPod>();
  private placed = 0;

  constructor(
    protected readonly store: Store,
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

  /** The nodes that take new pods. */
  protected get nodes(): KubeObject[] {
    return this.store.list(NODES);
  }

  /** Returns when the pod next becomes ready or stops. `details` go into its status. */
  protected syncPod(pod: Pod, startMs: number, details?: Pod['status']): number {
    const { clock } = this.store;
    const { creationTimestamp, deletionTimestamp, deletionGracePeriodSeconds } = pod.metadata;
    const due = deletionTimestamp
      ? clock.elapsedAt(deletionTimestamp) + 1000 * (preStopSeconds(pod.spec) ?? 0)
      : clock.elapsedAt(creationTimestamp) + startMs;
    const reached = due <= clock.elapsed;
    if (reached && deletionGracePeriodSeconds) {
      this.store.delete(PODS, pod.metadata, { force: true });
      return Infinity;
    }
    const conditions = [
      { type: 'Ready', status: reached && !deletionTimestamp ? 'True' : 'False' },
      { type: 'PodScheduled', status: 'True' },
    ].map((condition) => stamped(clock, pod, condition));
    const spec = pod.spec.nodeName ? pod.spec : Object.assign({}, pod.spec, { nodeName: this.chooseNode(pod) });
    this.store.replace(Object.assign({}, pod, { spec, status: { phase: 'Running', conditions, ...details } }));
    return reached ? Infinity : due;
  }

  private chooseNode(pod: Pod): string | undefined {
    const { nodes } = this;
    return nodeOf(pod) ?? nodes[this.placed++ % nodes.length]?.metadata.name;
  }
}
