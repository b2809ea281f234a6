import { CONTROLLER_REVISION_HASH } from '../api/keys.js';
import { releaseOf } from '../api/position.js';
import type { PodHash, ReleaseIdentity } from '../api/release.js';
import { subStatusOf } from '../api/rollout.js';
import { isObserved } from '../api/workload-kinds.js';
import { fault, wait, type Reread, type Wait } from '../effects/outcome.js';
import { HOLDS, type Evidence, type GatedStep } from '../grace/gated-step.js';
import { REPLICA_SETS, type Deployment, type ReplicaSet } from '../objects/kinds.js';
import type { Labels } from '../objects/object.js';
import { isLive } from '../objects/pods.js';
import { compareText } from '../objects/text.js';
import { remove, type Write } from '../objects/write.js';
import { rollingLimits } from './limits.js';
import { reportFailure, type Failure } from './progress-condition.js';
import { keptInPlaceOf, removeCopiedAnnotations, revisionNumber, wokenInPlaceOf } from './replica-set-history.js';
import { availableOf, chooseStable, createReplicaSet, isActive, total } from './replica-sets.js';
import { templateRevision } from './template.js';
import type { Stable, StableRecord } from './workload-style.js';
import { Workload } from './workload.js';

/** What the three styles for a Deployment share. It stays paused for as long as it is held. */
export abstract class DeploymentWorkload extends Workload {
  readonly named = true;

  protected get deployment(): Deployment | undefined {
    return this.object;
  }

  override get outdated(): boolean {
    return this.objects.replicaSets
      .filter(isActive)
      .some(({ spec }) => templateRevision(spec.template) !== this.revision);
  }

  /** Kubernetes knows a ReplicaSet by its template, and of several it takes the oldest. */
  override get promotedHash(): PodHash | undefined {
    const [existing] = this.objects.replicaSets
      .filter(({ spec }) => templateRevision(spec.template) === this.revision)
      .sort((a, b) => compareText(a.metadata.creationTimestamp, b.metadata.creationTimestamp));
    return existing && this.hashOf(existing);
  }

  get apparentStable(): PodHash | undefined {
    const chosen = this.chooseStable();
    return chosen && this.hashOf(chosen);
  }

  stable(recorded: PodHash | undefined): Stable | Wait | Reread {
    const { resource, objects } = this;
    const known = this.replicaSet(recorded);
    // A partition step can take the stable ReplicaSet down to 0, and an exit brings it back.
    const replaced = this.style.placement === 'secondWorkload' && objects.replicaSets.some(isActive);
    if (known && (isActive(known) || !replaced)) return this.asStable(known);
    if (this.object && !isObserved(this.object)) return this.unobserved();
    // Pinning to a ReplicaSet that only a stale cache has would empty the Service.
    if (!this.readLive.has('workload')) return { kind: 'reread', of: 'workload' };
    const chosen = this.chooseStable();
    if (chosen) return this.asStable(chosen);
    const message = `${resource} has no ReplicaSet of an earlier revision; restore it, or promote the release`;
    return fault('NoStablePods', resource, message);
  }

  override revisionLabels({ revision }: ReleaseIdentity): Labels {
    return { [CONTROLLER_REVISION_HASH]: revision };
  }

  override stableRecord(revision: PodHash | undefined): StableRecord | undefined {
    const template = this.replicaSet(revision)?.spec.template;
    return revision && template ? { revision, template } : undefined;
  }

  /** Brings the stable pods back in a cluster that has the held Deployment and none of its ReplicaSets. */
  override recreateStable(stable: StableRecord): Write | Reread | undefined {
    if (!this.deployment || !this.heldBy || this.objects.replicaSets.length > 0) return undefined;
    return this.readLive.has('workload')
      ? createReplicaSet(this.deployment, stable, this.replicas)
      : { kind: 'reread', of: 'workload' };
  }

  override tidy(stableHash: PodHash | undefined, aborted: boolean): Write | undefined {
    const {
      deployment,
      objects: { replicaSets },
    } = this;
    if (!deployment) return undefined;
    const stable = this.heldBy ? this.replicaSet(stableHash) : undefined;
    // An aborted release can rest for long, and with no controller, so that does not wait for the scaling to 0.
    const woken = stable && (aborted || this.replicas === 0) ? wokenInPlaceOf(stable, replicaSets, this.revision) : [];
    const kept = stable ? keptInPlaceOf(stable, replicaSets, deployment) : [];
    // Pods are found through their ReplicaSet, so an exit could not wait for those of one that is gone.
    const hasPods = (each: ReplicaSet): boolean =>
      this.objects.pods.some((pod) => this.hashOf(pod) === this.hashOf(each));
    const unwanted = [...woken, ...kept].find((each) => this.replicas === 0 || !hasPods(each));
    return remove(REPLICA_SETS, unwanted) ?? removeCopiedAnnotations(deployment, replicaSets);
  }

  override reportFailure(failure: Failure | undefined): Write | undefined {
    return this.deployment && reportFailure(this.deployment, this.rollout.metadata.name, failure, this.now);
  }

  protected replicaSet(hash: PodHash | undefined): ReplicaSet | undefined {
    return this.objects.replicaSets.find((each) => hash !== undefined && this.hashOf(each) === hash);
  }

  /** Resumes, and waits until Kubernetes has replaced every pod, with no more unavailable than the Deployment tolerates. */
  protected resumeAndAwait(): GatedStep {
    const { deployment, resource, replicas: wanted } = this;
    const evidence = (): Evidence => {
      if (!deployment) return HOLDS;
      const { replicas = 0, updatedReplicas = 0, availableReplicas = 0 } = deployment.status ?? {};
      const { maxUnavailable } = rollingLimits(deployment.spec.strategy, wanted);
      const needed = Math.max(wanted - maxUnavailable, Math.min(wanted, 1));
      const replaced = isObserved(deployment) && updatedReplicas >= wanted && replicas === updatedReplicas;
      if (replaced && availableReplicas >= needed) return HOLDS;
      // The Deployment's own status does not say which revision its available pods run.
      const updated = this.objects.replicaSets.filter(({ spec }) => templateRevision(spec.template) === this.revision);
      const available = total(updated, availableOf);
      const message = `${resource} to update its pods: ${available} of ${wanted} available${this.podTrouble(this.objects.pods)}`;
      return wait('WorkloadUpdate', resource, message, { progress: available });
    };
    return { ...this.resume(), evidence };
  }

  /** With no pods to go by, it is the template that the Deployment had before it was held. */
  private chooseStable(): ReplicaSet | undefined {
    const { replicaSets } = this.objects;
    if (replicaSets.some(isActive)) return chooseStable(replicaSets, this.revision);
    const latestFirst = replicaSets.filter(isLive).sort((a, b) => revisionNumber(b) - revisionNumber(a));
    const has = (revision: string | undefined) => (each: ReplicaSet) =>
      templateRevision(each.spec.template) === revision;
    const lastSeen = releaseOf(this.rollout).stage === 'Idle' ? subStatusOf(this.rollout)?.canaryRevision : undefined;
    return latestFirst.find(has(lastSeen)) ?? latestFirst.find((each) => !has(this.revision)(each)) ?? latestFirst[0];
  }

  private asStable(replicaSet: ReplicaSet): Stable {
    const revision = templateRevision(replicaSet.spec.template);
    return { kind: 'stable', podHash: this.hashOf(replicaSet) ?? ('' as PodHash), revision };
  }
}
