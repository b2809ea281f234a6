import { derivedMetadata, originOf, ownerLabel, ownersFor } from '../api/derived.js';
import { CANARY, CANARY_OF, POD_TEMPLATE_HASH } from '../api/keys.js';
import type { Desired, PodHash, ReleaseIdentity } from '../api/release.js';
import { strategyOf, type Rollout } from '../api/rollout.js';
import type { WorkloadObject } from '../api/workload-kinds.js';
import { wait, type Wait } from '../effects/outcome.js';
import { HOLDS, type Evidence, type GatedStep } from '../grace/gated-step.js';
import { digest } from '../objects/json.js';
import { DEPLOYMENTS, type Deployment, type Pod } from '../objects/kinds.js';
import { memoized } from '../objects/memo.js';
import { fitName, resourceId, type Labels } from '../objects/object.js';
import { isLive, isReady } from '../objects/pods.js';
import { create, edit, remove, type Write } from '../objects/write.js';
import { COUNTS_BOTH_SIDES } from './autoscaler.js';
import { DeploymentWorkload } from './deployment.js';
import { templateRevision } from './template.js';
import type { WorkloadStyle } from './workload-style.js';
import { awaitTermination } from './termination.js';

/** A fixed name makes a repeated create harmless. */
const canaryName = memoized(({ spec, metadata }: Rollout) =>
  fitName(spec.workloadRef.name, `-${digest(metadata.name, 5)}`),
);

/** An update of a canary Deployment, paused if it would replace the pods that a canary Service selects by their hash. */
export function pauseRestart(before: WorkloadObject, after: WorkloadObject): WorkloadObject | undefined {
  const restarts = templateRevision(before.spec.template) !== templateRevision(after.spec.template);
  return restarts && originOf(before) ? { ...after, spec: { ...after.spec, paused: true } } : undefined;
}

/** The user's Deployment keeps all its stable pods, and a second Deployment runs the new ones. */
export class CanaryDeployment extends DeploymentWorkload {
  override get canaryResource(): string {
    return resourceId(DEPLOYMENTS, canaryName(this.rollout));
  }

  /** The Deployment itself starts no pod of its present template while it is held. */
  readonly podHash = undefined;

  /** A restart of every Deployment in the namespace gives the canary a second ReplicaSet. */
  override podHashOf({ id }: ReleaseIdentity): PodHash | undefined {
    const { deployments, replicaSets } = this.objects.canary;
    const templates = deployments.map(({ spec }) => templateRevision(spec.template));
    const current = replicaSets.find(
      ({ metadata, spec }) => metadata.labels?.[CANARY] === id && templates.includes(templateRevision(spec.template)),
    );
    return current && this.hashOf(current);
  }

  override newPods({ id }: ReleaseIdentity): Pod[] {
    return this.objects.canary.pods.filter((pod) => isLive(pod) && pod.metadata.labels?.[CANARY] === id);
  }

  override removablePods(): Pod[] {
    return this.objects.canary.pods.filter(isLive);
  }

  /** It has the pods' hash too, for queries and scripts that read it there, unless a restart is changing that. */
  override canarySelector(release: ReleaseIdentity, selector: Labels): Labels {
    // The spec's patch may have been edited since the pods were made.
    const made = this.objects.canary.deployments[0]?.spec.template.metadata?.labels;
    const hash = this.podHashOf(release);
    const settled = hash !== undefined && this.newPods(release).every((pod) => this.hashOf(pod) === hash);
    return { ...this.patched(selector, made), [CANARY]: release.id, ...(settled && { [POD_TEMPLATE_HASH]: hash }) };
  }

  override resumeRestart(): Write | undefined {
    const [canary] = this.objects.canary.deployments;
    return canary?.spec.paused ? edit(DEPLOYMENTS, canary, ({ spec }) => delete spec.paused) : undefined;
  }

  override runsOtherRelease({ id }: ReleaseIdentity): boolean {
    return this.objects.canary.deployments.some(({ spec }) => spec.selector.matchLabels?.[CANARY] !== id);
  }

  scale(release: ReleaseIdentity, desired: Desired): GatedStep {
    const [canary] = this.objects.canary.deployments;
    const [count, size] = [this.needed(release, desired), this.size(release, desired)];
    const available = canary?.status?.availableReplicas ?? 0;
    const evidence = (): Evidence => this.scaleEvidence(this.newPods(release), count, available, this.canaryResource);
    const { object } = this;
    const needs = object && (canary ? this.resize(canary, object, size) : this.create(object, release, size));
    return this.scaleStep(release, needs, evidence);
  }

  canRestoreStable(): boolean {
    return true;
  }

  removeNewPods(): GatedStep {
    const needs = this.objects.canary.deployments.map((deployment) => remove(DEPLOYMENTS, deployment)).find(Boolean);
    const gone: Evidence = this.readLive.has('canary') ? HOLDS : { kind: 'reread', of: 'canary' };
    return { ...this.podStep('ReleaseWorkloadControl', 'delete', needs, () => this.remains() ?? gone), undoes: true };
  }

  promote(): GatedStep[] {
    return [this.resumeAndAwait()];
  }

  override awaitOwnPods(): GatedStep | undefined {
    const { pods, canary } = this.objects;
    const message = `a ready pod of ${this.resource}, before the canary's go${this.podTrouble(pods)}`;
    const served = pods.some(isReady) || !canary.pods.some(isReady);
    const evidence = (): Evidence => (served ? HOLDS : wait('StablePods', this.resource, message));
    const step = this.podStep('AwaitStablePods', 'await', undefined, evidence);
    return this.object && { ...step, resource: this.ownPodsResource };
  }

  private get patch(): { labels?: Labels; annotations?: Labels } {
    return strategyOf(this.rollout).patchPodTemplateMetadata ?? {};
  }

  /** A selector for the stable pods, as it must be for the patched ones. */
  private patched(selector: Labels = {}, labels = this.patch.labels): Labels {
    return Object.fromEntries(Object.entries(selector).map(([key, value]) => [key, labels?.[key] ?? value]));
  }

  private create(original: Deployment, { id }: ReleaseIdentity, replicas: number): Write | Wait {
    // If someone has deleted its predecessor, the pods of both together would be more than the step allows.
    const { replicaSets, pods } = this.objects.canary;
    const leftover = [...replicaSets, ...pods].some(isLive) && this.remains();
    if (leftover) return leftover;
    const { selector, template } = original.spec;
    const metadata = derivedMetadata(this.rollout, original, canaryName(this.rollout));
    const ours = { ...ownerLabel(this.rollout.metadata.name), [CANARY]: id };
    const labels = { ...template.metadata?.labels, ...this.patch.labels, ...ours };
    const annotations = { ...template.metadata?.annotations, ...this.patch.annotations };
    return create(DEPLOYMENTS, {
      apiVersion: DEPLOYMENTS.apiVersion,
      kind: DEPLOYMENTS.kind,
      metadata: { ...metadata, labels: { ...metadata.labels, [CANARY_OF]: fitName(original.metadata.name) } },
      spec: {
        ...original.spec,
        paused: undefined,
        replicas,
        // With the original's selector, it would adopt an orphaned stable ReplicaSet and scale it to 0.
        selector: {
          matchLabels: { ...this.patched(selector.matchLabels), [CANARY]: id },
          matchExpressions: selector.matchExpressions?.filter(({ key }) => this.patch.labels?.[key] === undefined),
        },
        template: { ...template, metadata: { ...template.metadata, labels, annotations } },
      },
    });
  }

  private resize(canary: Deployment, original: Deployment, size: number): Write | Wait | undefined {
    if (canary.metadata.deletionTimestamp) return this.remains();
    return edit(DEPLOYMENTS, canary, (draft) => {
      draft.metadata.ownerReferences = ownersFor(this.rollout, original);
      draft.spec.replicas = size;
    });
  }

  private remains(): Wait | undefined {
    const { pods, replicaSets, deployments } = this.objects.canary;
    const [first] = [...pods, ...replicaSets, ...deployments];
    return first && awaitTermination(first);
  }
}

export const CANARY_DEPLOYMENT: WorkloadStyle = {
  type: DEPLOYMENTS,
  style: 'canary',
  placement: 'secondWorkload',
  hashLabel: POD_TEMPLATE_HASH,
  heldFields: {},
  autoscalerWarning: COUNTS_BOTH_SIDES,
  open: (input) => new CanaryDeployment(input),
};
