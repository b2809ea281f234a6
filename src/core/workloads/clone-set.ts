import { POD_TEMPLATE_HASH } from '../api/keys.js';
import type { PodHash } from '../api/release.js';
import { CLONE_SETS } from '../api/workload-kinds.js';
import type { Pod } from '../objects/kinds.js';
import { podsIn } from './limits.js';
import { rollsItself } from './pod-set.js';
import { StatefulSet, type StepSize } from './stateful-set.js';
import type { WorkloadStyle } from './workload-style.js';

const CLONE_PARTITION = 'updateStrategy.partition';

/** Like an unordered StatefulSet: its partition counts the pods that stay old. */
export class CloneSet extends StatefulSet {
  /** Its pods have no ordinals, and it deletes them all at once. */
  override scaledAway(): Pod[] {
    return [];
  }

  protected override get partitionPath(): string {
    return CLONE_PARTITION;
  }

  protected override get maxUnavailable(): number {
    return Math.max(1, Math.floor(podsIn(this.authored('updateStrategy.maxUnavailable') ?? '20%', this.replicas)));
  }

  protected override hashFrom(revisionName: string | undefined): PodHash | undefined {
    return super.hashFrom(revisionName?.slice(revisionName.lastIndexOf('-') + 1));
  }

  protected override stepFields({ size, alreadyUpdated, asPercent }: StepSize): Record<string, unknown> {
    const old = this.replicas - size - alreadyUpdated;
    // A percentage keeps the proportion when an autoscaler adds pods. The controller rounds it up.
    const share = `${Math.floor((100 * old) / this.replicas)}%`;
    return {
      [CLONE_PARTITION]: asPercent && Math.ceil(podsIn(share, this.replicas)) === old ? share : old,
    };
  }
}

export const CLONE_SET: WorkloadStyle = {
  type: CLONE_SETS,
  style: 'partition',
  placement: 'inPlace',
  hashLabel: POD_TEMPLATE_HASH,
  heldFields: { [CLONE_PARTITION]: '100%' },
  holdable: rollsItself,
  autoscalerWarning: 'Under a step that counts pods, scaling adds or deletes new pods first, so use percentages',
  open: (input) => new CloneSet(input),
};
