import { POD_TEMPLATE_HASH } from '../../core/api/keys.js';
import { copy, omit } from '../../core/objects/json.js';
import { REPLICA_SETS, type Deployment, type ReplicaSet } from '../../core/objects/kinds.js';
import type { Labels } from '../../core/objects/object.js';
import { isLive } from '../../core/objects/pods.js';
import { selects } from '../../core/objects/selector.js';
import type { Store } from '../store.js';
import { podsIn } from './limits.js';
import { childMetadata, oldestFirst } from './owned.js';
import { DEFAULT_HISTORY_LIMIT, labelled, templateHash } from './revisions.js';

export const REVISION = 'deployment.kubernetes.io/revision';
const DESIRED_REPLICAS = 'deployment.kubernetes.io/desired-replicas';
const MAX_REPLICAS = 'deployment.kubernetes.io/max-replicas';
const NOT_COPIED = [REVISION, DESIRED_REPLICAS, MAX_REPLICAS, 'kubectl.kubernetes.io/last-applied-configuration'];

const numberIn = ({ metadata }: ReplicaSet, key: string): number | undefined =>
  metadata.annotations?.[key] === undefined ? undefined : Number(metadata.annotations[key]);
const revisionOf = (set: ReplicaSet): number => numberIn(set, REVISION) ?? 0;

export const sizeOf = (set: ReplicaSet): number => set.spec.replicas ?? 1;
/** The Deployment's `replicas` when its controller last scaled this set. */
export const desiredOf = (set: ReplicaSet): number | undefined => numberIn(set, DESIRED_REPLICAS);
/** The same, with its surge. */
export const maxOf = (set: ReplicaSet): number | undefined => numberIn(set, MAX_REPLICAS);

/** The ReplicaSets of one Deployment during one sync, and the writes to them. */
export class DeploymentReplicaSets {
  readonly wanted: number;
  readonly maxSurge: number;
  /** The one with the Deployment's template. */
  current: ReplicaSet | undefined;
  /** The others, oldest first. */
  readonly old: ReplicaSet[];

  constructor(
    private readonly store: Store,
    private readonly deployment: Deployment,
  ) {
    const { replicas = 1, strategy, template } = deployment.spec;
    const hash = templateHash(template);
    const all = oldestFirst(store.controlledBy(deployment, REPLICA_SETS));
    this.wanted = replicas;
    this.maxSurge = Math.ceil(podsIn(strategy?.rollingUpdate?.maxSurge, replicas));
    const current = all.find(({ spec }) => templateHash(spec.template) === hash);
    this.old = all.filter((each) => each !== current);
    this.current = current && this.inherit(current);
  }

  get all(): ReplicaSet[] {
    return this.current ? [...this.old, this.current] : this.old;
  }

  createCurrent(replicas: number): void {
    const { template, minReadySeconds } = this.deployment.spec;
    const hash = templateHash(template);
    const podTemplate = labelled(template, POD_TEMPLATE_HASH, hash);
    const labels = podTemplate.metadata?.labels;
    const name = `${this.deployment.metadata.name}-${hash}`;
    const annotations = { ...this.inheritedAnnotations(0), ...this.sizeAnnotations };
    const metadata = { ...childMetadata(this.deployment, name, labels), annotations };
    const selector = { matchLabels: labels };
    const spec = { replicas, selector, template: podTemplate, ...(minReadySeconds && { minReadySeconds }) };
    const { apiVersion, kind } = REPLICA_SETS;
    this.current = this.store.create<ReplicaSet>({ apiVersion, kind, metadata, spec });
  }

  /** A set that has this size already keeps its annotations, however old they are. */
  resize(set: ReplicaSet, replicas: number): void {
    if (replicas !== sizeOf(set)) this.resizeAndAnnotate(set, replicas);
  }

  resizeAndAnnotate(set: ReplicaSet, replicas: number): void {
    const annotations = { ...set.metadata.annotations, ...this.sizeAnnotations };
    this.store.update({ ...set, metadata: { ...set.metadata, annotations }, spec: { ...set.spec, replicas } });
  }

  /** Sets that have pods count towards the limit. One of them that is over it stays, and no other goes in its place. */
  truncateHistory(): void {
    const old = this.old.filter(isLive);
    const excess = old.length - (this.deployment.spec.revisionHistoryLimit ?? DEFAULT_HISTORY_LIMIT);
    if (excess <= 0) return;
    for (const set of old.sort((a, b) => revisionOf(a) - revisionOf(b)).slice(0, excess)) {
      const { metadata, status } = set;
      const empty = sizeOf(set) === 0 && !status?.replicas && status?.observedGeneration === metadata.generation;
      if (empty) this.store.delete(REPLICA_SETS, metadata);
    }
  }

  private get sizeAnnotations(): Labels {
    return { [DESIRED_REPLICAS]: String(this.wanted), [MAX_REPLICAS]: String(this.wanted + this.maxSurge) };
  }

  private inheritedAnnotations(ownRevision: number): Labels {
    const revision = Math.max(ownRevision, 1, ...this.old.map((each) => revisionOf(each) + 1));
    return { ...omit(this.deployment.metadata.annotations, ...NOT_COPIED), [REVISION]: String(revision) };
  }

  /** An annotation that the Deployment has lost stays on the set. */
  private inherit(set: ReplicaSet): ReplicaSet | undefined {
    const { minReadySeconds } = this.deployment.spec;
    const inherited = this.inheritedAnnotations(revisionOf(set));
    if (selects(inherited, set.metadata.annotations) && (set.spec.minReadySeconds ?? 0) === (minReadySeconds ?? 0))
      return set;
    const metadata = { ...set.metadata, annotations: { ...set.metadata.annotations, ...inherited } };
    this.store.update({ ...set, metadata, spec: copy({ ...set.spec, minReadySeconds }) });
    return this.store.get(REPLICA_SETS, metadata);
  }
}
