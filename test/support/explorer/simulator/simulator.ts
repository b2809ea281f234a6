import { admitWorkload } from '../../../../src/core/reconcile/admit.js';
import { VirtualClock } from '../../../../src/simulator/clock.js';
import { SimulatedCluster } from '../../../../src/simulator/cluster.js';
import { ControlPlane } from '../../../../src/simulator/native/control-plane.js';
import { Simulator } from '../../../../src/simulator/simulator.js';
import { LaggingView } from '../../../../src/simulator/view.js';
import { TestGarbageCollector } from './garbage-collector.js';
import { TestKubelet } from './kubelet.js';
import { TestProxy } from './proxy.js';
import { TestStore } from './store.js';

export function testControlPlane(store, podStart) {
  return new ControlPlane(store, new TestKubelet(store, podStart), new TestGarbageCollector(store));
}

/** The simulator with all that a plan never meets, such as a controller that crashes. */
export class TestSimulator extends Simulator {
  constructor(options) {
    const store = new TestStore(new VirtualClock());
    super(options, store, testControlPlane(store, options.podStart), new TestProxy(store, options.proxyLags));
    this.clock = store.clock;
  }

  /** Ends the controller's process. A new one starts after `downtimeMs`. */
  crash(downtimeMs) {
    this.process = undefined;
    this.startAt = this.clock.elapsed + downtimeMs;
  }

  /** While there is no leader, another replica answers. */
  admit(before, after) {
    if (this.process) return super.admit(before, after);
    return admitWorkload(new SimulatedCluster(this.store, new LaggingView(this.store, () => 0)), before, after, false);
  }
}
