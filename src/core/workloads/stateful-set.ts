import { CONTROLLER_REVISION_HASH } from '../api/keys.js';
import type { PodHash, ReleaseIdentity } from '../api/release.js';
import type { Replicas } from '../api/spec.js';
import { ADVANCED_STATEFUL_SETS, STATEFUL_SETS } from '../api/workload-kinds.js';
import type { Wait } from '../effects/outcome.js';
import type { ControllerRevision } from '../objects/kinds.js';
import { isReady } from '../objects/pods.js';
import type { Write } from '../objects/write.js';
import { FULL_PARTITION, PARTITION, PodSet, rollsItself } from './pod-set.js';
import type { Stable, WorkloadStyle } from './workload-style.js';

/** The new pods that a step has, those that it need not update, and whether it counts them as a percentage. */
export interface StepSize {
  size: number;
  alreadyUpdated: number;
  asPercent: boolean;
}

/** Its controller updates the pods beyond a partition, and makes the others anew on `status.currentRevision`. */
export class StatefulSet extends PodSet {
  override readonly rollsBackInBatches = this.replacesStablePods;

  get podHash(): PodHash | undefined {
    return this.observed ? this.hashFrom(this.object?.status?.updateRevision) : undefined;
  }

  get apparentStable(): PodHash | undefined {
    return this.hashFrom(this.object?.status?.currentRevision);
  }

  stable(): Stable | Wait {
    return this.asStable(this.apparentStable);
  }

  /** Once every pod is updated and ready, currentRevision moves, and the old revision is out of reach. */
  canRestoreStable({ stablePodHash }: ReleaseIdentity): boolean {
    return stablePodHash !== undefined && stablePodHash === this.apparentStable;
  }

  protected hashFrom(revisionName: string | undefined): PodHash | undefined {
    return revisionName as PodHash | undefined;
  }

  protected hashIn({ metadata }: ControllerRevision): PodHash | undefined {
    return this.hashFrom(metadata.name);
  }

  protected stepFields({ size, alreadyUpdated }: StepSize): Record<string, unknown> {
    // An ordered partition is an ordinal, and the pods that are already updated are the lowest ones. An unordered one counts old pods.
    const unordered = this.object?.spec.updateStrategy?.rollingUpdate?.unorderedUpdate !== undefined;
    return { [PARTITION]: this.replicas - size - (unordered ? alreadyUpdated : 0) };
  }

  protected advance(release: ReleaseIdentity, size: number, replicas: Replicas | undefined): Write | undefined {
    const step = { size, alreadyUpdated: release.alreadyUpdated ?? 0, asPercent: typeof replicas === 'string' };
    const fields = this.setFields(this.stepFields(step));
    if (fields || release.alreadyUpdated !== undefined || !this.canRestoreStable(release)) return fields;
    // Scaling up adds new-revision pods until the partition has followed. The surplus goes back, lowest ordinal first.
    const pods = this.newPods(release);
    return pods.length > size && pods.every(isReady) ? this.replaceOne(pods) : undefined;
  }
}

export const STATEFUL_SET: WorkloadStyle = {
  type: STATEFUL_SETS,
  style: 'partition',
  placement: 'inPlace',
  hashLabel: CONTROLLER_REVISION_HASH,
  heldFields: { [PARTITION]: FULL_PARTITION },
  holdable: rollsItself,
  open: (input) => new StatefulSet(input),
};

export const ADVANCED_STATEFUL_SET: WorkloadStyle = { ...STATEFUL_SET, type: ADVANCED_STATEFUL_SETS };
