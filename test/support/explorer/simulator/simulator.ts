import { PODS } from '../../../../src/core/objects/kinds.js';
import { admitWorkload } from '../../../../src/core/reconcile/admit.js';
import { VirtualClock } from '../../../../src/simulator/clock.js';
import { SimulatedCluster } from '../../../../src/simulator/cluster.js';
import { Simulator } from '../../../../src/simulator/simulator.js';
import { LaggingView } from '../../../../src/simulator/view.js';
import { scale } from './autoscaler.js';
import { TestControlPlane } from './control-plane.js';
import { evict } from './disruption.js';
import { TestProxy } from './proxy.js';
import { TestStore } from './store.js';

/** The simulator with all that a plan never meets, such as a controller that crashes. */
export class TestSimulator extends Simulator {
  constructor(options) {
    const store = new TestStore(new VirtualClock());
    super(options, store, new TestControlPlane(store, options.podStart), new TestProxy(store, options.proxyLags));
    this.clock = store.clock;
  }

  /** Ends the controller's process. A new one starts after `downtimeMs`. */
  crash(downtimeMs) {
    this.process = undefined;
    this.startAt = this.clock.elapsed + downtimeMs;
  }

  /** `(pod) => number`: a pod's use as a percentage of its request. Set it again if its answers change with time. */
  set usage(usage) {
    this.controlPlane.autoscaler.usage = usage;
    this.controlPlane.autoscaler.wake();
  }

  /** `(pod) => message | undefined`: an admission policy for new pods. */
  set refusePod(policy) {
    this.controlPlane.setPolicy(policy);
  }

  /**
   * `(pod) => { runMs = 2000, exitCode = 0 }` for a Job's pod, or the reason why it never starts, as from `podStart`.
   * It is asked in every step, so it must not count its calls. Set it again if its answers change with time.
   */
  set jobRun(jobRun) {
    Object.assign(this.controlPlane.kubelet, { jobRun }).wake();
  }

  /**
   * `(pod, restartCount) => { afterMs = 0, exitCode = 1, reason, container } | undefined` for any other pod: how long
   * after its start a container crashes. It is asked like `jobRun`. While a pod crashes, the simulator never rests.
   */
  set podCrash(podCrash) {
    Object.assign(this.controlPlane.kubelet, { podCrash }).wake();
  }

  /** As before Kubernetes 1.31: a Job is Failed while its pods still stop. */
  set jobsEndEarly(endsEarly) {
    this.controlPlane.jobs.endsEarly = endsEarly;
  }

  /** One container exits now, and is restarted. `exit` is `{ exitCode = 1, reason, container }`. */
  restartContainer(name, exit = {}) {
    this.controlPlane.kubelet.restartContainer(this.store.existing(PODS, name), exit);
  }

  scale(type, name, replicas) {
    scale(this.store, type, name, replicas);
  }

  /** The kubelet evicts the pod, whose object stays. */
  failPod(name) {
    this.controlPlane.kubelet.evict(this.store.existing(PODS, name));
  }

  /** The eviction API. Returns false if a PodDisruptionBudget refuses. */
  evict(name) {
    return evict(this.store, this.store.existing(PODS, name));
  }

  drain(nodeName) {
    this.controlPlane.drains.drain(nodeName);
  }

  uncordon(nodeName) {
    this.controlPlane.drains.uncordon(nodeName);
  }

  /** While there is no leader, another replica answers. */
  admit(before, after) {
    if (this.process) return super.admit(before, after);
    return admitWorkload(new SimulatedCluster(this.store, new LaggingView(this.store, () => 0)), before, after, false);
  }
}
