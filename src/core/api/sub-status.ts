import type { Rollout } from './rollout.js';
import type { CanaryStatus, RolloutStatus } from './status.js';

// Blue-green has the same sub-status under other names. The controller works with the canary names throughout.

type SubStatuses = Pick<RolloutStatus, 'canaryStatus' | 'blueGreenStatus'>;

export function subStatusOf({ status }: Rollout): CanaryStatus | undefined {
  if (status?.canaryStatus?.currentStepState === '') return undefined;
  if (!status?.blueGreenStatus) return status?.canaryStatus;
  const { updatedRevision, updatedReplicas, updatedReadyReplicas, ...common } = status.blueGreenStatus;
  // `kubectl-kruise rollout approve` writes to canaryStatus wherever there is one.
  const approved = status.canaryStatus?.currentStepState === 'StepReady';
  return {
    ...common,
    currentStepState: approved ? 'StepReady' : common.currentStepState,
    canaryRevision: updatedRevision,
    canaryReplicas: updatedReplicas,
    canaryReadyReplicas: updatedReadyReplicas,
  };
}

const NONE: CanaryStatus = {
  currentStepState: '',
  nextStepIndex: -1,
  finalisingStep: '',
  podTemplateHash: '',
  canaryRevision: '',
  canaryReplicas: 0,
  canaryReadyReplicas: 0,
};

/** There is always a canaryStatus: the health check built into Argo CD fails without one. */
export function asSubStatus(rollout: Rollout, canaryStatus = NONE): SubStatuses {
  if (!rollout.spec.strategy.blueGreen) return { canaryStatus };
  const { canaryRevision, canaryReplicas, canaryReadyReplicas, ...common } = canaryStatus;
  const counts = { updatedReplicas: canaryReplicas, updatedReadyReplicas: canaryReadyReplicas };
  return { canaryStatus, blueGreenStatus: { ...common, updatedRevision: canaryRevision, ...counts } };
}
