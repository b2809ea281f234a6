import type { KubeObject, ObjectName, ResourceType } from '../core/objects/object.js';
import type { Cluster, External, Reporter } from '../core/reconcile/ports.js';
import type { Reconciler } from '../core/reconcile/reconciler.js';
import { createReconcilers } from '../core/reconcile/reconcilers.js';
import { keyTo } from '../core/reconcile/relations.js';
import { SimulatedCluster } from './cluster.js';
import type { SimulatedExternal } from './external.js';
import type { Store } from './store.js';
import { LaggingView, type Lags } from './view.js';

/** As in the real work queue, less its jitter. */
const FIRST_RETRY_MS = 50;
const LONGEST_RETRY_MS = 30_000;

export interface ProcessOptions {
  cacheLags: Lags;
  /** Stands between the reconciler and the cluster, to watch or disturb. Called once for each process. */
  wrap: (cluster: Cluster) => Cluster;
  report: Reporter;
  external: SimulatedExternal;
  keepHeld?: boolean;
  /** Asked in each round in which changes wait to wake the controller. If true, they wait on. Its cache has them. */
  postponeWakeUp?: () => boolean;
  /** Called after every reconcile, with its error if it failed. */
  onReconciled: (type: ResourceType, name: ObjectName, error?: unknown) => void;
}

/** The controller from its start to its crash: the real reconciler, with its caches and its queue. */
export class ControllerProcess {
  private readonly view: LaggingView;
  readonly cluster: Cluster;
  private readonly reconcilers: Reconciler[];
  private readonly queue = new Map<string, { type: ResourceType; name: ObjectName; due: number }>();
  private changed: KubeObject[] = [];
  private readonly retryMs = new Map<string, number>();
  private readonly replies: { due: number; deliver: () => void }[] = [];

  constructor(
    private readonly store: Store,
    private readonly options: ProcessOptions,
  ) {
    this.view = new LaggingView(store, options.cacheLags);
    this.cluster = options.wrap(new SimulatedCluster(store, this.view));
    this.reconcilers = createReconcilers({
      cluster: this.cluster,
      clock: store.clock.forProcess(),
      report: options.report,
      external: this.delayed(options.external),
      wake: this.enqueue.bind(this),
      keepHeld: options.keepHeld,
    });
    for (const { type } of this.reconcilers) for (const { metadata } of store.list(type)) this.enqueue(type, metadata);
  }

  get due(): number {
    let first = Math.min(this.view.due, this.replies[0]?.due ?? Infinity);
    for (const { due } of this.queue.values()) first = Math.min(first, due);
    return first;
  }

  async work(): Promise<void> {
    for (const object of this.view.advance(this.store.clock.elapsed)) this.changed.push(object);
    if (this.changed.length > 0 && !this.options.postponeWakeUp?.()) {
      for (const object of this.changed)
        for (const each of this.reconcilers) for (const name of each.concerned(object)) this.enqueue(each.type, name);
      this.changed = [];
    }
    while (this.replies[0] && this.replies[0].due <= this.store.clock.elapsed) this.replies.shift()?.deliver();
    for (const [key, { type, name, due }] of [...this.queue]) {
      if (due > this.store.clock.elapsed) continue;
      this.queue.delete(key);
      this.options.onReconciled(type, name, await this.reconcile(type, name));
    }
  }

  /** Resolves to the error, if there was one. */
  private async reconcile(type: ResourceType, name: ObjectName): Promise<unknown> {
    try {
      const wakeIn = await this.reconcilers.find((each) => each.type === type)?.reconcile(name);
      this.retryMs.delete(keyTo(type, name));
      if (wakeIn) this.enqueue(type, name, wakeIn.toMillis());
      return undefined;
    } catch (error) {
      const delayMs = this.retryMs.get(keyTo(type, name)) ?? FIRST_RETRY_MS;
      this.retryMs.set(keyTo(type, name), Math.min(2 * delayMs, LONGEST_RETRY_MS));
      this.enqueue(type, name, delayMs);
      return error;
    }
  }

  private delayed(external: SimulatedExternal): External {
    return {
      presets: external.presets,
      sources: external.sources,
      notify: (_rollout, milestone) => external.notify?.(milestone),
      call: (_owner, call, onAnswer) => {
        const deliver = onAnswer.bind(undefined, external.answer(call));
        this.replies.push({ due: this.store.clock.elapsed + external.latencyMs, deliver });
        this.replies.sort((a, b) => a.due - b.due);
      },
    };
  }

  private enqueue(type: ResourceType, name: ObjectName, delayMs = 0): void {
    this.queue.set(keyTo(type, name), { type, name, due: this.store.clock.elapsed + delayMs });
  }
}
