import { PODS, type Pod } from '../../core/objects/kinds.js';
import { sameKind, type KubeObject } from '../../core/objects/object.js';
import { preStopSeconds } from '../../core/objects/pods.js';
import type { Change, Store } from '../store.js';
import { stamped } from './conditions.js';
import { nodeOf, NODES } from './nodes.js';
import { hasFinished, runsToCompletion } from './pods.js';

/** How long a Job's pod runs, and how long it takes to stop if it is deleted before that. */
export const JOB_POD_MS = { run: 2000, stop: 1000 };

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
    if (known.due <= this.store.clock.elapsed)
      known.due = runsToCompletion(known.pod) ? this.runToSuccess(known.pod) : this.syncPod(known.pod, this.startMs);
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
      ? clock.elapsedAt(deletionTimestamp) +
        1000 * (preStopSeconds(pod.spec) ?? 0) +
        (runsToCompletion(pod) ? JOB_POD_MS.stop : 0)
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

  private runToSuccess(pod: Pod): number {
    const { clock } = this.store;
    if (hasFinished(pod)) return Infinity;
    if (pod.metadata.deletionTimestamp) return this.syncPod(pod, 0);
    const endsAt = clock.elapsedAt(pod.metadata.creationTimestamp) + JOB_POD_MS.run;
    if (endsAt <= clock.elapsed) return this.syncPod(pod, Infinity, { phase: 'Succeeded' });
    return Math.min(endsAt, this.syncPod(pod, 0));
  }

  private chooseNode(pod: Pod): string | undefined {
    const { nodes } = this;
    return nodeOf(pod) ?? nodes[this.placed++ % nodes.length]?.metadata.name;
  }
}
