import { Kubelet } from '../../../../src/simulator/native/kubelet.js';

/**
 * `podStart` gives the ms that a pod takes to become ready, or the reason why it never does. It may change its answer,
 * so it is asked about every pod in every step.
 */
export class TestKubelet extends Kubelet {
  constructor(store, podStart) {
    super(store);
    this.podStart = podStart;
  }

  follow(known) {
    const start = this.podStart(known.pod);
    if (start === known.start && known.due > this.store.clock.elapsed) return;
    known.start = start;
    known.due = typeof start === 'number' ? this.syncPod(known.pod, start) : this.failPod(known.pod, start);
  }

  failPod(pod, reason) {
    return this.syncPod(pod, Infinity, { containerStatuses: [{ name: 'main', state: { waiting: { reason } } }] });
  }
}
