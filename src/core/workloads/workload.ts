import { ABORTED, STABLE_REVISION, WORKLOAD_TYPE } from '../api/keys.js';
import { podCount, strategyOf, type Rollout } from '../api/rollout.js';
import type { Replicas } from '../api/spec.js';
import type { Position } from '../api/status.js';
import { replicasOf, type Style, type WorkloadObject, type WorkloadType } from '../api/workload-kinds.js';
import { wait, type LiveRead, type Reread, type Wait } from '../effects/outcome.js';
import { HOLDS, NO_PERIOD, type Evidence, type GatedStep } from '../grace/gated-step.js';
import { omit } from '../objects/json.js';
import {
  DEPLOYMENTS,
  type ControllerRevision,
  type Deployment,
  type Pod,
  type PodTemplate,
  type ReplicaSet,
} from '../objects/kinds.js';
import { resourceId } from '../objects/names.js';
import type { KubeObject, Labels } from '../objects/object.js';
import { isLive, isReady, podTrouble } from '../objects/pods.js';
import { edit, type Write } from '../objects/write.js';
import { podsIn } from './limits.js';
import { authoredField, heldBy, holdOwner, markedBy, undoHold } from './originals.js';
import { templateRevision } from './template.js';

export interface WorkloadObjects {
  object: WorkloadObject | undefined;
  replicaSets: ReplicaSet[];
  revisions: ControllerRevision[];
  pods: Pod[];
  /** Found by our label. */
  canary: { deployments: Deployment[]; replicaSets: ReplicaSet[]; pods: Pod[] };
}

export interface WorkloadInput {
  style: WorkloadStyle;
  rollout: Rollout;
  objects: WorkloadObjects;
  readLive: ReadonlySet<LiveRead>;
}

/** One kind of workload in one style. */
export interface WorkloadStyle {
  type: WorkloadType;
  style: Style;
  /** The label by which Kubernetes tells the pods of two revisions apart. */
  hashLabel: string;
  /** The spec fields that a release takes over, by dotted path, with the values that keep a new template from shipping. */
  heldFields: Record<string, unknown>;
  /** False for a workload that ships nothing by itself. */
  holdable?: (workload: WorkloadObject) => boolean;
  /** What the user means by a value for a held field, if that can differ from what arrives. */
  asMeant?: (written: unknown, saved: unknown) => unknown;
  /** Further annotations of the hold, for existing clients, given the user's values of the held fields. */
  annotations?: (authored: Record<string, unknown>) => Labels;
  open: (input: WorkloadInput) => Workload;
}

export interface Stable {
  kind: 'stable';
  /** The pods' hash label. */
  revision: string;
  /** Our name for their template. */
  templateRevision: string;
}

/** What a checkpoint keeps, so that another cluster can start the stable pods. */
export interface StableRecord {
  revision: string;
  template: PodTemplate;
}

/** What a release needs from the workload that it runs on. */
export abstract class Workload {
  readonly style: WorkloadStyle;
  readonly resource: string;
  /** Undefined if the workload is missing or being deleted. */
  readonly object: WorkloadObject | undefined;
  readonly replicas: number;
  /** Our name for the pod template that the workload has now. */
  readonly revision: string;
  readonly heldBy: string | undefined;
  protected readonly rollout: Rollout;
  protected readonly objects: WorkloadObjects;
  protected readonly readLive: ReadonlySet<LiveRead>;

  constructor({ style, rollout, objects, readLive }: WorkloadInput) {
    const object = objects.object?.metadata.deletionTimestamp ? undefined : objects.object;
    this.style = style;
    this.rollout = rollout;
    this.objects = objects;
    this.readLive = readLive;
    this.object = object;
    this.resource = resourceId(rollout.spec.workloadRef, rollout.spec.workloadRef.name);
    this.replicas = object ? replicasOf(object) : 0;
    this.revision = object ? templateRevision(object.spec.template) : '';
    this.heldBy = object && heldBy(object);
  }

  /** The hash label of pods with the present template, once it is known. */
  abstract get podHash(): string | undefined;

  /** The stable pods' hash as the cache has it, for display. */
  abstract get apparentStable(): string | undefined;

  /** The revision that the stable pods run, with `recorded` as the first guess. */
  abstract stable(recorded: string | undefined): Stable | Wait | Reread;

  /** Brings the new revision to `replicas` pods, and never below `position.peak`. */
  abstract scale(position: Position, replicas: Replicas): GatedStep;

  /** Whether pods can be put back on the stable revision with no change to the template. */
  abstract canRetreat(position: Position): boolean;

  /** Takes away the pods of every revision but the stable one, except one with the hash `spare`. */
  abstract retreat(position: Position, spare?: string): GatedStep;

  /** Resumes the workload, and waits until its own pods run the new revision. */
  abstract promote(position: Position): GatedStep[];

  /** The grace store's name for the workload's own pods. */
  get ownPodsResource(): string {
    return `${this.resource}/pods`;
  }

  /** The grace store's name for where the new pods run. */
  get canaryResource(): string {
    return this.ownPodsResource;
  }

  get pods(): Pod[] {
    return [...this.objects.pods, ...this.objects.canary.pods];
  }

  get pausedByUser(): boolean {
    return this.object?.spec.paused === true && !this.heldBy;
  }

  /** Whether pods of an earlier template are still running. */
  get outdated(): boolean {
    const { podHash } = this;
    return podHash !== undefined && this.objects.pods.some((pod) => isLive(pod) && this.hashOf(pod) !== podHash);
  }

  /** What Sluice has created for it. */
  get created(): KubeObject[] {
    return this.objects.canary.deployments;
  }

  get hasLeftovers(): boolean {
    return (
      this.created.length > 0 ||
      (!this.heldBy && this.object !== undefined && holdOwner(this.object) === this.rollout.metadata.name)
    );
  }

  /** The stable hash as noted on the workload, where it survives the loss of status. */
  get notedStable(): string | undefined {
    return this.object?.metadata.labels?.[STABLE_REVISION];
  }

  /** Whether the present template's public name is known yet. */
  get named(): boolean {
    return this.style.type === DEPLOYMENTS || this.podHash !== undefined;
  }

  /** The name that status gives a release's revision. */
  publicRevision({ revision }: Pick<Position, 'revision' | 'podHash'>): string {
    return revision;
  }

  /** The pods that a step of `replicas` has. */
  count(_position: Position, replicas: Replicas | undefined): number {
    return podCount(replicas, this.replicas);
  }

  /** How many of a step's pods must be ready. */
  mustBeReady(count: number): number {
    return Math.max(Math.min(count, 1), count - Math.ceil(podsIn(strategyOf(this.rollout).failureThreshold, count)));
  }

  /** Whether stable pods remain at `replicas`. If none does, the stable Service cannot be pinned to them. */
  keepsStable(position: Position, replicas: Replicas | undefined): boolean {
    return this.style.style !== 'partition' || this.size(position, replicas) < this.replicas;
  }

  /** The labels that tell the release's pods from the rest that `selector` takes. */
  canarySelector({ podHash = '' }: Position, selector: Labels): Labels {
    return { ...selector, [this.style.hashLabel]: podHash };
  }

  podsOf(hash: string | undefined): Pod[] {
    return this.objects.pods.filter((pod) => isLive(pod) && this.hashOf(pod) === hash);
  }

  newPods({ podHash }: Position): Pod[] {
    return podHash === undefined ? [] : this.podsOf(podHash);
  }

  adopt(): Write | undefined {
    return this.withLabel(WORKLOAD_TYPE, this.style.type.kind.toLowerCase());
  }

  noteStable({ stableRevision }: Position): Write | undefined {
    return this.heldBy && stableRevision ? this.withLabel(STABLE_REVISION, stableRevision) : undefined;
  }

  /** Notes an abort on the workload itself, where it outlives the Rollout. */
  noteAborted(aborted: boolean): Write | undefined {
    const note = aborted ? this.revision : undefined;
    if (!this.marked || this.object?.metadata.annotations?.[ABORTED] === note) return undefined;
    return this.edit(({ metadata }) => {
      metadata.annotations = { ...omit(metadata.annotations, ABORTED), ...(note && { [ABORTED]: note }) };
    });
  }

  resume(): GatedStep {
    const { resource } = this;
    return {
      name: 'ResumeWorkload',
      resource,
      action: 'resume',
      needs: this.object && undoHold(this.style, this.object, this.rollout.metadata.name),
      evidence: () => HOLDS,
      period: NO_PERIOD,
      undoes: true,
    };
  }

  /** A field of the spec as the user wrote it, whether or not the hold has taken it over. */
  protected authoredField(path: string): unknown {
    return this.object && authoredField(this.object, this.rollout.metadata.name, path);
  }

  protected hashOf({ metadata }: KubeObject): string | undefined {
    return metadata.labels?.[this.style.hashLabel];
  }

  /** Going back a step moves traffic, and removes no pods. */
  protected size(position: Position, replicas: Replicas | undefined): number {
    return Math.max(this.count(position, replicas), this.count(position, position.peak));
  }

  protected edit(change: (draft: WorkloadObject) => void): Write | undefined {
    return this.object && edit(this.style.type, this.object, change);
  }

  protected unobserved(): Wait {
    return wait('WorkloadStatus', this.resource, `the controller of ${this.resource} to observe it`);
  }

  protected scaleStep(position: Position, needs: GatedStep['needs'], evidence: () => Evidence): GatedStep {
    // Under strategy.paused the template can be newer than the release, and must get no pod.
    const allowed = position.revision === this.revision ? (this.noteStable(position) ?? needs) : undefined;
    return {
      name: 'ScaleCanary',
      resource: this.canaryResource,
      action: 'scale',
      needs: allowed,
      evidence,
      period: NO_PERIOD,
      recheck: true,
    };
  }

  protected scaleEvidence(
    pods: Pod[],
    count: number,
    ready = pods.filter(isReady).length,
    resource = this.resource,
  ): Evidence {
    if (pods.length >= count && ready >= this.mustBeReady(count)) return HOLDS;
    return wait('CanaryPods', resource, `ready new pods of ${resource}: ${ready} of ${count}${podTrouble(pods)}`, {
      progress: ready,
    });
  }

  protected retreatStep(
    { stableRevision }: Position,
    spare: string | undefined,
    needs: GatedStep['needs'],
    idle: boolean,
  ): GatedStep {
    const { resource } = this;
    const evidence = (): Evidence => {
      const stable = this.podsOf(stableRevision);
      const progress = stable.filter(isReady).length;
      const left = this.objects.pods.filter((pod) => this.hashOf(pod) !== stableRevision);
      const [last] = left;
      if (spare !== undefined || !idle || left.some(isLive)) {
        return wait(
          'StablePods',
          resource,
          `ready stable pods of ${resource}: ${progress} of ${this.replicas}${podTrouble(stable)}`,
          { progress },
        );
      }
      if (last) return awaitTermination(last);
      return this.readLive.has('canary') ? HOLDS : { kind: 'reread', of: 'canary' };
    };
    const [name, action] = spare === undefined ? ['ReleaseWorkloadControl', 'retreat'] : ['RegrowStable', 'regrow'];
    return {
      name,
      resource: this.canaryResource,
      action,
      needs: this.heldBy ? needs : undefined,
      evidence,
      period: NO_PERIOD,
    };
  }

  private get marked(): boolean {
    return this.object !== undefined && markedBy(this.object) === this.rollout.metadata.name;
  }

  private withLabel(key: string, value: string): Write | undefined {
    if (this.object?.metadata.labels?.[key] === value) return undefined;
    return this.edit(({ metadata }) => {
      metadata.labels = { ...metadata.labels, [key]: value };
    });
  }
}

export function awaitTermination(object: KubeObject): Wait {
  const resource = resourceId(object, object.metadata.name);
  const advice = `If its node is dead, delete the Node, or run "kubectl delete --force ${resource}"`;
  return wait('CanaryTermination', resource, `${resource} to terminate`, { advice });
}
