import { JOBS } from '../../../../src/core/objects/kinds.js';
import { endOf, JobController } from '../../../../src/simulator/native/jobs.js';

/** Adds `ttlSecondsAfterFinished`, and the haste of older versions. */
export class TestJobController extends JobController {
  /** As before Kubernetes 1.31: a Job is Failed while its pods still stop. */
  endsEarly = false;

  mayEnd(terminating) {
    return this.endsEarly || super.mayEnd(terminating);
  }

  syncJob(job) {
    const { clock } = this.store;
    // A scenario may make a bare Job, only to own a pod of its making.
    if (!job.spec.template) return Infinity;
    const end = endOf(job);
    if (!end) return super.syncJob(job);
    const expiry = clock.elapsedAt(end.lastTransitionTime) + 1000 * (job.spec.ttlSecondsAfterFinished ?? Infinity);
    if (expiry > clock.elapsed) return expiry;
    this.store.delete(JOBS, job.metadata, { propagation: 'Foreground' });
    return Infinity;
  }
}
