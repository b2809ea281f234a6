import type { Desired, ReleaseIdentity } from '../api/release.js';
import type { GatedStep } from '../grace/gated-step.js';
import { COUNTS_BOTH_SIDES } from './autoscaler.js';
import { PARTITION_DEPLOYMENT, PartitionDeployment } from './partition-deployment.js';
import type { Bounds } from './rebalance.js';
import type { WorkloadStyle } from './workload-style.js';

/** The stable ReplicaSet stays full beside the new one. */
class BlueGreenDeployment extends PartitionDeployment {
  /** The new side is whole by now, so even the user's own Recreate stops no pod that is needed. */
  override promote(): GatedStep[] {
    return [this.resumeAndAwait()];
  }

  protected override stableSize(_release: ReleaseIdentity, desired: Desired): number {
    return this.podsForLoad(desired);
  }

  protected override get bounds(): Bounds {
    return { ...super.bounds, ceiling: Infinity };
  }
}

export const BLUE_GREEN_DEPLOYMENT: WorkloadStyle = {
  ...PARTITION_DEPLOYMENT,
  style: 'blueGreen',
  placement: 'surge',
  autoscalerWarning: COUNTS_BOTH_SIDES,
  open: (input) => new BlueGreenDeployment(input),
};
