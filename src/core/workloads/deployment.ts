import { CONTROLLER_REVISION_HASH } from '../api/keys.js';
import type { PodHash, ReleaseIdentity } from '../api/release.js';
import { isObserved } from '../api/workload-kinds.js';
import { fault, wait, type Reread, type Wait } from '../effects/outcome.js';
import { HOLDS, type Evidence, type GatedStep } from '../grace/gated-step.js';
import type { Deployment, ReplicaSet } from '../objects/kinds.js';
import type { Labels } from '../objects/object.js';
import { podTrouble } from '../objects/pods.js';
import type { Write } from '../objects/write.js';
import { rollingLimits } from './limits.js';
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

  get apparentStable(): PodHash | undefined {
    const chosen = chooseStable(this.objects.replicaSets, this.revision);
    return chosen && this.hashOf(chosen);
  }

  stable(recorded: PodHash | undefined): Stable | Wait | Reread {
    const { resource, objects } = this;
    const known = this.replicaSet(recorded);
    // A partition step can take the stable ReplicaSet down to 0, and an exit brings it back.
    if (known && (isActive(known) || this.style.placement !== 'secondWorkload')) return this.asStable(known);
    if (this.object && !isObserved(this.object)) return this.unobserved();
    // Pinning to a ReplicaSet that only a stale cache has would empty the Service.
    if (!this.readLive.has('workload')) return { kind: 'reread', of: 'workload' };
    const chosen = chooseStable(objects.replicaSets, this.revision);
    if (chosen) return this.asStable(chosen);
    const message = `${resource} has no ReplicaSet with pods; restore it, or promote the release`;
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
      const message = `${resource} to update its pods: ${available} of ${wanted} available${podTrouble(this.objects.pods)}`;
      return wait('WorkloadUpdate', resource, message, { progress: available });
    };
    return { ...this.resume(), evidence };
  }

  private asStable(replicaSet: ReplicaSet): Stable {
    const revision = templateRevision(replicaSet.spec.template);
    return { kind: 'stable', podHash: this.hashOf(replicaSet) ?? ('' as PodHash), revision };
  }
}
