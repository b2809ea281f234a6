import { ROLLOUTS } from '../core/api/rollout.js';
import type { ObjectName } from '../core/objects/object.js';
import type { Clock, Cluster, Companion, External, Reporter } from '../core/reconcile/ports.js';
import { Reconciler } from '../core/reconcile/reconciler.js';
import { concernedRollouts } from '../core/reconcile/relations.js';
import type { VirtualClock } from './clock.js';
import { SimulatedCluster } from './cluster.js';
import type { SimulatedExternal } from './external.js';
import type { Store } from './store.js';
import { LaggingView, type Lags } from './view.js';

const RETRY_MS = 500;

export interface ProcessOptions {
  cacheLags: Lags;
  /** Stands between the reconciler and the cluster, to watch or disturb. Called once for each process. */
  wrap: (cluster: Cluster) => Cluster;
  report: Reporter;
  external: SimulatedExternal;
  companion?: (cluster: Cluster, clock: Clock, report: Reporter) => Companion;
  keepHeld?: boolean;
  /** Called after every reconcile, with its error if it failed. */
  onReconciled: (name: ObjectName, error?: unknown) => void;
}

/** One life of the controller: the real reconciler, with its caches and its queue. */
export class ControllerProcess {
  private readonly view: LaggingView;
  readonly cluster: Cluster;
  private readonly reconciler: Reconciler;
  private readonly queue = new Map<string, { name: ObjectName; due: number; by: Pick<Companion, 'reconcile'> }>();
  private readonly companion: Companion | undefined;
  private readonly replies: { name: ObjectName; due: number; deliver: () => void }[] = [];

  constructor(
    store: Store,
    private readonly clock: VirtualClock,
    private readonly options: ProcessOptions,
  ) {
    this.view = new LaggingView(store, options.cacheLags);
    this.cluster = options.wrap(new SimulatedCluster(store, this.view));
    this.reconciler = new Reconciler(
      this.cluster,
      clock.forProcess(),
      options.report,
      this.reach(options.external),
      options.keepHeld,
    );
    const companion = (this.companion = options.companion?.(this.cluster, clock.forProcess(), options.report));
    for (const { metadata } of companion ? store.list(companion.type) : []) this.enqueue(metadata, 0, companion);
    for (const { metadata } of store.list(ROLLOUTS)) this.enqueue(metadata, 0);
  }

  get due(): number {
    return Math.min(this.view.due, ...[...this.queue.values(), ...this.replies].map(({ due }) => due));
  }

  async work(): Promise<void> {
    for (const object of this.view.advance(this.clock.elapsed)) {
      for (const name of concernedRollouts(this.cluster, object)) this.enqueue(name, 0);
      for (const name of this.companion?.concerned(object) ?? []) this.enqueue(name, 0, this.companion);
    }
    while (this.replies[0] && this.replies[0].due <= this.clock.elapsed) {
      this.replies[0].deliver();
      this.enqueue(this.replies[0].name, 0);
      this.replies.shift();
    }
    for (const [key, { name, due, by }] of [...this.queue]) {
      if (due > this.clock.elapsed) continue;
      this.queue.delete(key);
      const error = await by.reconcile(name).then(
        (wakeIn) => {
          if (wakeIn) this.enqueue(name, wakeIn.toMillis(), by);
        },
        (failure: unknown) => {
          this.enqueue(name, RETRY_MS, by);
          return failure;
        },
      );
      if (error !== undefined || by === this.reconciler) this.options.onReconciled(name, error);
    }
  }

  private reach(external: SimulatedExternal): External {
    return {
      presets: external.presets,
      notify: (_rollout, milestone) => external.notify?.(milestone),
      ask: (name, probe, onAnswer) => {
        const deliver = onAnswer.bind(undefined, external.answer(probe));
        this.replies.push({ name, due: this.clock.elapsed + external.latencyMs, deliver });
      },
    };
  }

  private enqueue(name: ObjectName, delayMs: number, by: Pick<Companion, 'reconcile'> = this.reconciler): void {
    this.queue.set(`${name.namespace ?? ''}/${name.name}/${String(by === this.companion)}`, {
      name,
      by,
      due: this.clock.elapsed + delayMs,
    });
  }
}
