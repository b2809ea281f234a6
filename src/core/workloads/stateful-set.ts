import { CONTROLLER_REVISION_HASH } from '../api/keys.js';
import type { Position } from '../api/status.js';
import { ADVANCED_STATEFUL_SETS, STATEFUL_SETS } from '../api/workload-kinds.js';
import type { Wait } from '../effects/outcome.js';
import type { ControllerRevision } from '../objects/kinds.js';
import { isReady } from '../objects/pods.js';
import type { Write } from '../objects/write.js';
import { FULL_PARTITION, PARTITION, PodSet, rollsItself } from './pod-set.js';
import type { Stable, WorkloadStyle } from './workload.js';

/** Its controller updates the pods beyond a partition, and makes the others anew on `status.currentRevision`. */
export class StatefulSet extends PodSet {
  get podHash(): string | undefined {
    return this.observed ? this.hashFrom(this.object?.status?.updateRevision) : undefined;
  }

  get apparentStable(): string | undefined {
    return this.hashFrom(this.object?.status?.currentRevision);
  }

  stable(): Stable | Wait {
    return this.asStable(this.apparentStable);
  }

  /** Once every pod is updated and ready, currentRevision moves, and the old revision is out of reach. */
  canRetreat({ stableRevision }: Position): boolean {
    return stableRevision !== undefined && stableRevision === this.apparentStable;
  }

  protected hashFrom(revisionName: string | undefined): string | undefined {
    return revisionName;
  }

  protected hashIn({ metadata }: ControllerRevision): string | undefined {
    return this.hashFrom(metadata.name);
  }

  protected stepFields({ spared = 0 }: Position, size: number): Record<string, unknown> {
    // An ordered partition is an ordinal, and the spared pods are the lowest ones. An unordered one counts old pods.
    const unordered = this.object?.spec.updateStrategy?.rollingUpdate?.unorderedUpdate !== undefined;
    return { [PARTITION]: this.replicas - size - (unordered ? spared : 0) };
  }

  protected advance(position: Position, size: number): Write | undefined {
    const fields = this.setFields(this.stepFields(position, size));
    if (fields || position.spared !== undefined || !this.canRetreat(position)) return fields;
    // Scaling up adds new-revision pods until the partition has followed. The surplus goes back, lowest ordinal first.
    const pods = this.newPods(position);
    return pods.length > size && pods.every(isReady) ? this.replaceOne(pods) : undefined;
  }
}

export const STATEFUL_SET: WorkloadStyle = {
  type: STATEFUL_SETS,
  style: 'partition',
  hashLabel: CONTROLLER_REVISION_HASH,
  heldFields: { [PARTITION]: FULL_PARTITION },
  holdable: rollsItself,
  open: (input) => new StatefulSet(input),
};

export const ADVANCED_STATEFUL_SET: WorkloadStyle = { ...STATEFUL_SET, type: ADVANCED_STATEFUL_SETS };
