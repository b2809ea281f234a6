import type { GatedStep } from '../grace/gated-step.js';
import { PARTITION_DEPLOYMENT, PartitionDeployment } from './partition-deployment.js';
import type { Bounds } from './rebalance.js';
import type { WorkloadStyle } from './workload-style.js';

/** The stable ReplicaSet stays full beside the new one. Both follow `spec.replicas`, so an autoscaler can go on working. */
class BlueGreenDeployment extends PartitionDeployment {
  /** The new side is whole by now, so even the user's own Recreate stops no pod that is needed. */
  override promote(): GatedStep[] {
    return [this.resumeAndAwait()];
  }

  protected override stableSize(): number {
    return this.replicas;
  }

  protected override get bounds(): Bounds {
    return { ...super.bounds, ceiling: Infinity };
  }
}

export const BLUE_GREEN_DEPLOYMENT: WorkloadStyle = {
  ...PARTITION_DEPLOYMENT,
  style: 'blueGreen',
  placement: 'surge',
  open: (input) => new BlueGreenDeployment(input),
};
