import { workloadTypeOf, type WorkloadObject } from '../core/api/workload-kinds.js';
import { copy } from '../core/objects/json.js';
import { PODS } from '../core/objects/kinds.js';
import type { KubeObject, ObjectName, ResourceType } from '../core/objects/object.js';
import { admitWorkload } from '../core/reconcile/admit.js';
import { VirtualClock } from './clock.js';
import { SimulatedCluster } from './cluster.js';
import { withDefaults } from './defaults.js';
import { ControlPlane } from './native/control-plane.js';
import type { PodStart } from './native/kubelet.js';
import { ControllerProcess, type ProcessOptions } from './process.js';
import { LaggingProxy } from './proxy.js';
import { Store } from './store.js';
import { LaggingView, type Lags } from './view.js';

/** More rounds than this mean a livelock. Pods may be replaced one at a time, so each adds to the limit. */
const MAX_ROUNDS = { base: 20_000, perPod: 100 };

export interface SimulatorOptions extends ProcessOptions {
  proxyLags: Lags;
  podStart: PodStart;
  /** Called whenever anything may have changed. */
  onRound: () => void;
}

/** A cluster, a proxy and the controller, on a virtual clock. The same actions always give the same history. */
export class Simulator {
  readonly clock = new VirtualClock();
  readonly store = new Store(this.clock);
  readonly proxy: LaggingProxy;
  readonly controlPlane: ControlPlane;
  private process: ControllerProcess | undefined;
  private restartAt = 0;

  constructor(private readonly options: SimulatorOptions) {
    this.proxy = new LaggingProxy(this.store, options.proxyLags);
    this.controlPlane = new ControlPlane(this.store, this.clock, options.podStart);
  }

  /** A user's update, which passes the webhook. The leader answers from its cache, and while there is none, another replica does. */
  async edit<T extends KubeObject>(type: ResourceType<T>, name: ObjectName, change: (draft: T) => void): Promise<void> {
    const before = this.store.get(type, name);
    if (!before) throw new Error(`${type.kind}/${name.name} does not exist`);
    const draft = copy(before);
    change(draft);
    const after: KubeObject = withDefaults(copy(draft));
    const leader = this.process?.cluster;
    const cluster = leader ?? new SimulatedCluster(this.store, new LaggingView(this.store, () => 0));
    const held = workloadTypeOf(type)
      ? await admitWorkload(
          cluster,
          before as KubeObject as WorkloadObject,
          after as WorkloadObject,
          leader !== undefined,
        )
      : undefined;
    this.store.update(held ?? after);
  }

  /** Ends the controller's process. A new one starts after `downtimeMs`. */
  crash(downtimeMs: number): void {
    this.process = undefined;
    this.restartAt = this.clock.elapsed + downtimeMs;
  }

  /** Runs until `goal` holds, nothing is left to happen, or `limitMs` have passed. Resolves to whether it holds. */
  async run(limitMs: number, goal: () => boolean = () => false): Promise<boolean> {
    const { clock, controlPlane, proxy } = this;
    const end = clock.elapsed + limitMs;
    let limit = MAX_ROUNDS.base;
    for (let round = 0; round < limit; round++) {
      if (goal()) return true;
      const next = Math.min(controlPlane.due, proxy.view.due, this.process?.due ?? this.restartAt);
      if (next === Infinity || next > end) {
        if (end < Infinity) clock.elapsed = end;
        return goal();
      }
      clock.elapsed = Math.max(clock.elapsed, next);
      controlPlane.step();
      proxy.view.advance(clock.elapsed);
      if (clock.elapsed >= this.restartAt)
        await (this.process ??= new ControllerProcess(this.store, clock, this.options)).work();
      this.options.onRound();
      if (round + 1 === limit)
        limit = Math.max(limit, MAX_ROUNDS.base + MAX_ROUNDS.perPod * this.store.list(PODS).length);
    }
    throw new Error(`the simulator is still busy after ${limit} rounds`);
  }
}
