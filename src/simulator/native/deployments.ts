import { POD_TEMPLATE_HASH } from '../../core/api/keys.js';
import { PODS, REPLICA_SETS, type Deployment, type ReplicaSet } from '../../core/objects/kinds.js';
import type { Store } from '../store.js';
import { podsIn } from './limits.js';
import { childMetadata } from './owned.js';
import { labelled, templateHash } from './revisions.js';

const DESIRED_REPLICAS = 'deployment.kubernetes.io/desired-replicas';

const sizeOf = (set: ReplicaSet): number => set.spec.replicas ?? 1;
/** Just after a scale-down, status still counts the pods that are about to go. */
const availableOf = (set: ReplicaSet): number => Math.min(set.status?.availableReplicas ?? 0, sizeOf(set));
const total = (sets: ReplicaSet[], count: (set: ReplicaSet) => number): number =>
  sets.reduce((sum, set) => sum + count(set), 0);

/** One sync of one Deployment. Like the real controller, it scales either up or down, and leaves the rest to the next. */
class DeploymentSync {
  private readonly wanted: number;
  private readonly all: ReplicaSet[];
  private readonly current: ReplicaSet | undefined;
  private readonly old: ReplicaSet[];

  constructor(
    private readonly store: Store,
    private readonly deployment: Deployment,
  ) {
    const hash = templateHash(deployment.spec.template);
    this.wanted = deployment.spec.replicas ?? 1;
    this.all = store.controlledBy(deployment, REPLICA_SETS);
    this.current = this.all.find(({ spec }) => templateHash(spec.template) === hash);
    this.old = this.all.filter((each) => each !== this.current && sizeOf(each) > 0);
  }

  run(): void {
    const { spec, metadata } = this.deployment;
    if (spec.paused) this.scaleOnly();
    else if (spec.strategy?.type === 'Recreate') this.recreate();
    else this.roll();
    this.store.setStatus(this.deployment, {
      observedGeneration: metadata.generation,
      replicas: total(this.all, ({ status }) => status?.replicas ?? 0),
      updatedReplicas: this.current?.status?.replicas ?? 0,
      readyReplicas: total(this.all, ({ status }) => status?.readyReplicas ?? 0),
      availableReplicas: total(this.all, ({ status }) => status?.availableReplicas ?? 0),
    });
  }

  private get maxSurge(): number {
    return Math.ceil(podsIn(this.deployment.spec.strategy?.rollingUpdate?.maxSurge, this.wanted));
  }

  /** A paused Deployment follows its `replicas`, but starts no update. */
  private scaleOnly(): void {
    const { all, current, wanted } = this;
    const active = all.filter((each) => sizeOf(each) > 0);
    const largest = active.toSorted((a, b) => sizeOf(b) - sizeOf(a))[0] ?? current ?? all.at(-1);
    if (!largest) return;
    const full = current && sizeOf(current) === wanted && availableOf(current) === wanted;
    if (active.length <= 1) this.resize(largest, wanted);
    else if (full && current.metadata.annotations?.[DESIRED_REPLICAS] === String(wanted))
      for (const each of this.old) this.resize(each, 0);
    else if (this.deployment.spec.strategy?.type !== 'Recreate') {
      // The real controller spreads the difference in proportion.
      const allowed = wanted && wanted + this.maxSurge;
      this.resize(largest, Math.max(0, sizeOf(largest) + allowed - total(all, sizeOf)));
    }
  }

  private recreate(): void {
    for (const each of this.old) this.resize(each, 0);
    const oldPods = this.all.some((each) => each !== this.current && this.store.controlledBy(each, PODS).length > 0);
    if (this.old.length === 0 && !oldPods) this.resize(this.current ?? this.createCurrent(), this.wanted);
  }

  private roll(): void {
    const { wanted, all, maxSurge } = this;
    const unavailable = podsIn(this.deployment.spec.strategy?.rollingUpdate?.maxUnavailable, wanted);
    // If both limits rounded to 0, the update could never move.
    const maxUnavailable = Math.max(Math.floor(unavailable), maxSurge === 0 ? 1 : 0);
    const current = this.current ?? this.createCurrent();
    const grown = Math.min(wanted, sizeOf(current) + Math.max(0, wanted + maxSurge - total(all, sizeOf)));
    if (grown !== sizeOf(current)) {
      this.resize(current, grown);
      return;
    }
    const minAvailable = wanted - maxUnavailable;
    const removable = total(all, sizeOf) - minAvailable - (sizeOf(current) - availableOf(current));
    const oldest = this.old.find((each) => availableOf(each) < sizeOf(each)) ?? this.old[0];
    if (!oldest || removable <= 0) return;
    // Pods that are not available go first, since removing them costs nothing.
    const spare = sizeOf(oldest) - availableOf(oldest) || total(all, availableOf) - minAvailable;
    this.resize(oldest, Math.max(0, sizeOf(oldest) - Math.max(0, Math.min(removable, spare))));
  }

  private createCurrent(): ReplicaSet {
    const { template } = this.deployment.spec;
    const hash = templateHash(template);
    const podTemplate = labelled(template, POD_TEMPLATE_HASH, hash);
    const labels = podTemplate.metadata?.labels;
    const metadata = childMetadata(this.deployment, `${this.deployment.metadata.name}-${hash}`, labels);
    const spec = { replicas: 0, selector: { matchLabels: labels }, template: podTemplate };
    const { apiVersion, kind } = REPLICA_SETS;
    return this.store.create<ReplicaSet>({ apiVersion, kind, metadata, spec });
  }

  private resize(set: ReplicaSet, replicas: number): void {
    if (replicas === sizeOf(set)) return;
    const annotations = { ...set.metadata.annotations, [DESIRED_REPLICAS]: String(this.wanted) };
    this.store.update({ ...set, metadata: { ...set.metadata, annotations }, spec: { ...set.spec, replicas } });
  }
}

export function syncDeployment(store: Store, deployment: Deployment): void {
  new DeploymentSync(store, deployment).run();
}
