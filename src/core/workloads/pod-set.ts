import { Duration } from 'luxon';
import type { Desired, PodHash, ReleaseIdentity, TemplateHash } from '../api/release.js';
import type { Replicas } from '../api/spec.js';
import { isObserved, type WorkloadObject } from '../api/workload-kinds.js';
import { wait, type Wait } from '../effects/outcome.js';
import { HOLDS, type Evidence, type GatedStep } from '../grace/gated-step.js';
import { omit } from '../objects/json.js';
import { PODS, type ControllerRevision, type Pod } from '../objects/kinds.js';
import { memoized } from '../objects/memo.js';
import { writePath } from '../objects/paths.js';
import { availableAt, isLive, isReady } from '../objects/pods.js';
import { remove, type Write } from '../objects/write.js';
import { podsIn } from './limits.js';
import { isUpdatingInPlace, markForDeletion, pausedBy } from './open-kruise.js';
import { templateRevision } from './template.js';
import type { Stable, WorkloadWarning } from './workload-style.js';
import { Workload } from './workload.js';

/** A partition above every ordinal and every count of nodes. */
export const FULL_PARTITION = 32767;
export const PARTITION = 'updateStrategy.rollingUpdate.partition';

/** Our name for the template in a ControllerRevision. */
export const recordedTemplate = memoized((revision: ControllerRevision): TemplateHash =>
  templateRevision(omit(revision.data?.spec?.template, '$patch')),
);

export function rollsItself({ spec }: WorkloadObject): boolean {
  return spec.updateStrategy?.type !== 'OnDelete';
}

export function fullPartitionWarning(path: string): WorkloadWarning {
  return (authored) => {
    const replicas = Number(authored('replicas') ?? 1);
    return replicas > 0 && podsIn(authored(path) as number | string | undefined, replicas) >= replicas
      ? `has a partition that keeps every pod on its old revision, so no step gets a new one. Lower ${path}`
      : undefined;
  };
}

/** What the kinds share that own their pods directly and keep their history in ControllerRevisions. */
export abstract class PodSet extends Workload {
  /** The write that takes the new revision to `size` pods, if one is possible now. */
  protected abstract advance(
    release: ReleaseIdentity,
    size: number,
    replicas: Replicas | undefined,
  ): Write | Wait | undefined;

  /** The hash that the pods of a ControllerRevision carry. */
  protected abstract hashIn(revision: ControllerRevision): PodHash | undefined;

  get named(): boolean {
    return this.podHash !== undefined;
  }

  override publicRevision({ revision, podHash }: { revision: string; podHash?: string }): string {
    return podHash ?? revision;
  }

  override count({ alreadyUpdated = 0 }: ReleaseIdentity, replicas: Replicas | undefined): number {
    const pool = this.replicas - alreadyUpdated;
    return Math.max(0, Math.min(Math.ceil(podsIn(replicas, pool)), pool, this.replicas - this.reserved));
  }

  /** A stable revision with no pod, to which none can return, is lost. That happens in a move to another cluster. */
  override hasLostStable(release: ReleaseIdentity): boolean {
    const { stablePodHash } = release;
    if (stablePodHash === undefined || this.canRestoreStable(release)) return false;
    return this.podsOf(stablePodHash).length === 0 && this.objects.pods.length >= Math.max(this.replicas, 1);
  }

  scale(release: ReleaseIdentity, pods: Desired): GatedStep {
    const { alreadyUpdated = 0, podHash } = release;
    const newPods = this.newPods(release);
    const evidence = (): Evidence =>
      this.scaleEvidence(newPods, alreadyUpdated + this.needed(release, pods), this.available(newPods));
    const size = this.size(release, pods);
    // A partition that keeps none of no pods would give the new revision every pod that scaling adds.
    const full = size === 0 && (alreadyUpdated === 0 || this.replicas === 0);
    const advance = (): GatedStep['needs'] =>
      full ? this.setFields(this.style.heldFields) : this.advance(release, size, pods.replicas);
    const needs = podHash ? advance() : this.unobserved();
    return this.scaleStep(release, needs, evidence);
  }

  removeNewPods(release: ReleaseIdentity, keepOne?: PodHash): GatedStep {
    const others = this.objects.pods.filter((pod) => isLive(pod) && this.hashOf(pod) !== release.stablePodHash);
    const kept = others.find((pod) => isReady(pod) && this.hashOf(pod) === keepOne);
    const needs =
      this.setFields(this.style.heldFields) ?? this.replaceOne(others.filter((pod) => pod !== kept).reverse());
    return this.removalStep(release, keepOne, needs, this.observed);
  }

  promote(release: ReleaseIdentity): GatedStep[] {
    const { resource } = this;
    const evidence = (): Evidence => {
      const wanted = this.replicas - this.reserved;
      const { pods } = this.objects;
      const ready = this.available(this.podsOf(release.podHash ?? this.podHash));
      const updated = ready >= this.mustBeReady(wanted) && pods.filter(isLive).length <= this.replicas;
      if (this.observed && updated && !this.currentRevisionIsDue) return HOLDS;
      const message = `${resource} to update its pods: ${ready} of ${wanted} ready${this.podTrouble(pods)}`;
      return wait('WorkloadUpdate', resource, message, { progress: ready });
    };
    return [{ ...this.resume(), evidence }];
  }

  /** It may wake at any moment, so this does not wait for the routing's grace periods. */
  override tidy(): Write | undefined {
    return this.heldBy && this.replicas === 0 ? this.setFields(this.style.heldFields) : undefined;
  }

  override nextAvailableIn(): Duration | undefined {
    const waits = this.availableIn(this.objects.pods).filter((ms) => ms > 0 && ms < Infinity);
    return waits.length > 0 ? Duration.fromMillis(Math.min(...waits)) : undefined;
  }

  protected get observed(): boolean {
    return this.object !== undefined && isObserved(this.object);
  }

  /** A hold keeps it from moving. One that came before it moved would take a revision with no pods for the stable one. */
  private get currentRevisionIsDue(): boolean {
    const { replicas, updatedReplicas, currentRevision, updateRevision } = this.object?.status ?? {};
    const complete = [replicas, updatedReplicas, this.objects.pods.filter(isReady).length].every(
      (count) => count === this.replicas,
    );
    return complete && currentRevision !== updateRevision;
  }

  protected get partitionPath(): string {
    return PARTITION;
  }

  /** The pods that the user's own partition keeps on the old revision. */
  protected get reserved(): number {
    return Math.min(this.podsKeptBy(this.authored(this.partitionPath)), this.replicas);
  }

  protected get minReadyPath(): string {
    return 'minReadySeconds';
  }

  /** Whether its controller must be asked to replace a pod, because deleting one would go around a setting of the user's. */
  protected get replacesPodsItself(): boolean {
    return false;
  }

  protected get maxUnavailable(): number {
    return Math.max(1, Math.floor(podsIn(this.authored('updateStrategy.rollingUpdate.maxUnavailable'), this.replicas)));
  }

  protected podsKeptBy(partition: number | string | undefined): number {
    return Math.ceil(podsIn(partition, this.replicas));
  }

  /** A number or text in the spec as the user wrote it, held or not. */
  protected authored(path: string): number | string | undefined {
    const value = this.authoredField(path);
    return typeof value === 'number' || typeof value === 'string' ? value : undefined;
  }

  protected setFields(values: Record<string, unknown>): Write | undefined {
    return this.edit(({ spec }) => {
      for (const [path, value] of Object.entries(values)) writePath(spec, path, value);
    });
  }

  /** Deletes the first of `pods` that is unready, else the first of all if availability allows. Its controller makes it anew. */
  protected replaceOne(pods: Pod[]): Write | undefined {
    // Until the controller has seen our last write, it may bring the pod back on the revision it has now.
    if (!this.observed) return undefined;
    const affordable = this.available(this.objects.pods) > this.replicas - this.maxUnavailable;
    const pod = pods.find((each) => !isReady(each)) ?? (affordable ? pods[0] : undefined);
    // A paused controller may never get to it, and an abort must not wait for that.
    return pod && this.replacesPodsItself && !pausedBy(this.object) ? markForDeletion(pod) : remove(PODS, pod);
  }

  protected asStable(hash: PodHash | undefined): Stable | Wait {
    if (hash === undefined || this.podHash === undefined) return this.unobserved();
    const recorded = this.objects.revisions.find((each) => this.hashIn(each) === hash);
    const known = hash === this.podHash ? this.revision : recorded && recordedTemplate(recorded);
    // With its ControllerRevision gone, the pods' label is the only name that the template still has.
    return { kind: 'stable', podHash: hash, revision: known ?? (hash as string as TemplateHash) };
  }

  private available(pods: Pod[]): number {
    return this.availableIn(pods).filter((ms) => ms <= 0).length;
  }

  /** In ms. The workload's own count would not do: it can be older than a deletion of ours. */
  private availableIn(pods: Pod[]): number[] {
    const minReadySeconds = Number(this.authored(this.minReadyPath) ?? 0);
    return pods.map((pod) =>
      isUpdatingInPlace(pod) ? Infinity : availableAt(pod, minReadySeconds) - this.now.toMillis(),
    );
  }
}
