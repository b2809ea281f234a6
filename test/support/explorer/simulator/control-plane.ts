import { ControlPlane } from '../../../../src/simulator/native/control-plane.js';
import { Autoscaler } from './autoscaler.js';
import { DisruptionController } from './disruption.js';
import { Drains } from './drain.js';
import { TestGarbageCollector } from './garbage-collector.js';
import { TestJobController } from './jobs.js';
import { TestKubelet } from './kubelet.js';
import { QuotaController, RESOURCE_QUOTAS } from './quotas.js';

/** Adds the controllers that a plan never meets. */
export class TestControlPlane extends ControlPlane {
  /** When pods that were refused are next tried. Real controllers back off instead, and so would never rest. */
  retryAt = Infinity;
  quotaRevision = 0;

  constructor(store, podStart) {
    const [kubelet, autoscaler, drains] = [new TestKubelet(store, podStart), new Autoscaler(store), new Drains(store)];
    const jobs = new TestJobController(store);
    const others = [jobs, new QuotaController(store), new DisruptionController(store), drains, autoscaler];
    super(store, kubelet, [new TestGarbageCollector(store), ...others]);
    Object.assign(this, { kubelet, autoscaler, drains, jobs });
  }

  get due() {
    return Math.min(super.due, this.retryAt);
  }

  setPolicy(refusePod) {
    this.store.refusePod = refusePod;
    this.retryAt = this.store.clock.elapsed;
  }

  step() {
    const quotaRevision = this.store.revisionOf([RESOURCE_QUOTAS]);
    if (this.retryAt < Infinity || quotaRevision !== this.quotaRevision)
      for (const entry of this.controllers) entry.revision = undefined;
    super.step();
    Object.assign(this, { quotaRevision, retryAt: Infinity });
  }
}
