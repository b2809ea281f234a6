import { evictionOf } from '../api/eviction.js';
import { DEPLOYMENT_STRATEGY, POD_TEMPLATE_HASH } from '../api/keys.js';
import { leavesStablePod, type Desired, type PodHash, type ReleaseIdentity } from '../api/release.js';
import { percent } from '../api/rollout.js';
import type { Replicas } from '../api/spec.js';
import { isObserved } from '../api/workload-kinds.js';
import { wait } from '../effects/outcome.js';
import type { Evidence, GatedStep } from '../grace/gated-step.js';
import { DEPLOYMENTS, REPLICA_SETS, type ReplicaSet } from '../objects/kinds.js';
import { remove, type Write } from '../objects/write.js';
import { DeploymentWorkload } from './deployment.js';
import { rollingLimits, type Strategy } from './limits.js';
import { grownSize, rebalance, removeDesiredReplicas, type Bounds } from './rebalance.js';
import { wokenInPlaceOf } from './replica-set-history.js';
import { availableOf, createReplicaSet, isActive, sizeOf } from './replica-sets.js';
import type { WorkloadStyle } from './workload-style.js';

/** Paused and under Recreate, a Deployment leaves its ReplicaSets' sizes alone, so Sluice sets them. */
export class PartitionDeployment extends DeploymentWorkload {
  /** A ReplicaSet that we create can have a hash of our choosing. */
  get podHash(): PodHash {
    return this.promotedHash ?? (this.revision as string as PodHash);
  }

  override count(release: ReleaseIdentity, replicas: Replicas | undefined): number {
    const partial = this.replacesStablePods && typeof replicas === 'string' && (percent(replicas) ?? 0) < 100;
    return Math.min(super.count(release, replicas), partial ? Math.max(this.replicas - 1, 1) : Infinity);
  }

  scale(release: ReleaseIdentity, desired: Desired): GatedStep {
    const size = this.size(release, desired);
    return this.resize(release, this.needed(release, desired), size, this.stableSize(release, desired, size));
  }

  /** A lone pod is not replaced if the Deployment may surge: the new one runs beside it. */
  override keepsStable(release: ReleaseIdentity, desired: Desired): boolean {
    const beside =
      this.replicas === 1 && this.roomBesideStable === 1 && ![desired.replicas, desired.peak].includes('100%');
    return beside || super.keepsStable(release, desired);
  }

  canRestoreStable({ stablePodHash }: ReleaseIdentity): boolean {
    return this.replicaSet(stablePodHash) !== undefined;
  }

  removeNewPods(release: ReleaseIdentity, keepOne?: PodHash): GatedStep {
    const { replicaSets } = this.objects;
    const kept = keepOne !== release.stablePodHash && this.replicaSet(keepOne) ? 1 : 0;
    const targetOf = (each: ReplicaSet): number =>
      this.hashOf(each) === release.stablePodHash
        ? this.stableSize(release, {}, kept)
        : Number(this.hashOf(each) === keepOne);
    const settled = replicaSets.every((each) => this.hashOf(each) === release.stablePodHash || !isActive(each));
    // Beside a full ReplicaSet that has the annotation, Kubernetes would empty the stable one as often as it is grown.
    const stable = this.replicaSet(release.stablePodHash);
    const removal = stable && !isActive(stable) && this.replicas > 0 ? removeDesiredReplicas(replicaSets) : undefined;
    const needs = settled ? undefined : (removal ?? this.rebalance(release, targetOf));
    return this.removalStep(release, keepOne, needs, settled);
  }

  promote(release: ReleaseIdentity): GatedStep[] {
    // Resuming under the user's own Recreate would stop the remaining old pods all at once.
    const finish =
      this.heldBy && this.authored?.type === 'Recreate' ? [this.resize(release, this.replicas, this.replicas, 0)] : [];
    return [...finish, this.resumeAndAwait()];
  }

  protected override get roomBesideStable(): number {
    return Math.max(super.roomBesideStable, Math.min(1, rollingLimits(this.authored, this.replicas).maxSurge));
  }

  protected stableSize({ stablePodHash }: ReleaseIdentity, desired: Desired, newPods: number): number {
    const rest = this.replicas - newPods;
    if (!leavesStablePod(desired) || this.replicas === 0 || rest > 1) return rest;
    // The stable Service's only pod may be evicted once a second one serves.
    return this.podsOf(stablePodHash).some((pod) => evictionOf(pod)) ? 2 : 1;
  }

  protected get bounds(): Bounds {
    const { maxSurge, maxUnavailable } = rollingLimits(this.authored, this.replicas);
    return { ceiling: this.replicas + maxSurge, floor: this.replicas - maxUnavailable };
  }

  private get authored(): Strategy {
    return this.authoredField('strategy') as Strategy;
  }

  private resize(release: ReleaseIdentity, count: number, size: number, stableSize: number): GatedStep {
    const current = this.replicaSet(release.podHash);
    const evidence = (): Evidence => {
      const ready = this.scaleEvidence(this.newPods(release), count, current ? availableOf(current) : 0);
      const old = stableSize === 0 && this.objects.replicaSets.some((each) => each !== current && sizeOf(each) > 0);
      if (ready.kind !== 'holds' || !old) return ready;
      return wait('OldPods', this.resource, `the old pods of ${this.resource} to be replaced`);
    };
    // Just after scaling up from 0, the new ReplicaSet could be the only one with pods, and Kubernetes would fill it.
    const early = size > 0 && !(current && isActive(current)) && this.object && !isObserved(this.object);
    return this.scaleStep(release, early ? this.unobserved() : this.nextWrite(release, size, stableSize), evidence);
  }

  /** On the way to 0, the other ReplicaSets go first and go altogether, so that the stable one is the one to wake. */
  private rebalance(
    { stablePodHash }: ReleaseIdentity,
    targetOf: (each: ReplicaSet) => number,
    bounds = this.bounds,
  ): Write | undefined {
    const { replicaSets } = this.objects;
    const stable = this.replicaSet(stablePodHash);
    if (this.replicas > 0 || !stable) return rebalance(replicaSets, targetOf, bounds);
    const others = replicaSets.filter((each) => each !== stable && isActive(each));
    const [first] = others.length > 0 ? [...wokenInPlaceOf(stable, replicaSets, this.revision), ...others] : [];
    return remove(REPLICA_SETS, first);
  }

  private nextWrite(release: ReleaseIdentity, size: number, stableSize: number): Write | undefined {
    const { podHash, stablePodHash } = release;
    const current = this.replicaSet(podHash);
    const { deployment } = this;
    // A stable pod that is kept beside the step's is one more than the Deployment asks for.
    const bounds = { ...this.bounds, ceiling: Math.max(this.bounds.ceiling, size + stableSize) };
    const { replicaSets } = this.objects;
    const targetOf = (each: ReplicaSet): number =>
      each === current ? size : this.hashOf(each) === stablePodHash ? stableSize : 0;
    // Kubernetes puts the annotation back whenever it scales a lone ReplicaSet, and then it does no harm.
    const removal = stableSize > 0 ? removeDesiredReplicas(replicaSets) : undefined;
    if (current || removal || !deployment || size === 0) return removal ?? this.rebalance(release, targetOf, bounds);
    const stable = { revision: this.podHash, template: deployment.spec.template };
    return createReplicaSet(deployment, stable, grownSize(replicaSets, 0, size, bounds));
  }
}

export const PARTITION_DEPLOYMENT: WorkloadStyle = {
  type: DEPLOYMENTS,
  style: 'partition',
  placement: 'inPlace',
  hashLabel: POD_TEMPLATE_HASH,
  heldFields: { strategy: { type: 'Recreate' } },
  // An apply that names only rollingUpdate arrives merged with our Recreate.
  asMeant: (written, saved) => {
    const { rollingUpdate } = (written as Strategy) ?? {};
    const defaults = { maxSurge: '25%', maxUnavailable: '25%', ...(saved as Strategy | null)?.rollingUpdate };
    return rollingUpdate && { type: 'RollingUpdate', rollingUpdate: { ...defaults, ...rollingUpdate } };
  },
  // `kubectl-kruise rollout undo` takes this to mean that the newest ReplicaSet is not the stable one.
  annotations: (values) => ({
    [DEPLOYMENT_STRATEGY]: JSON.stringify({
      rollingStyle: 'Partition',
      rollingUpdate: (values.strategy as Strategy | null)?.rollingUpdate,
    }),
  }),
  open: (input) => new PartitionDeployment(input),
};
