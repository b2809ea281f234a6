import { POD_TEMPLATE_HASH } from '../../core/api/keys.js';
import { PODS, REPLICA_SETS, type Deployment, type ReplicaSet } from '../../core/objects/kinds.js';
import { rollingLimits } from '../../core/workloads/limits.js';
import { availableOf, DESIRED_REPLICAS, sizeOf, total } from '../../core/workloads/replica-sets.js';
import { templateRevision } from '../../core/workloads/template.js';
import type { Store } from '../store.js';
import { childMetadata, ownedBy } from './owned.js';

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
    const revision = templateRevision(deployment.spec.template);
    this.wanted = deployment.spec.replicas ?? 1;
    this.all = ownedBy(store, REPLICA_SETS, deployment);
    this.current = this.all.find(({ spec }) => templateRevision(spec.template) === revision);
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
      const allowed = wanted && wanted + rollingLimits(this.deployment.spec.strategy, wanted).maxSurge;
      this.resize(largest, Math.max(0, sizeOf(largest) + allowed - total(all, sizeOf)));
    }
  }

  private recreate(): void {
    for (const each of this.old) this.resize(each, 0);
    const oldPods = this.all.some((each) => each !== this.current && ownedBy(this.store, PODS, each).length > 0);
    if (this.old.length === 0 && !oldPods) this.resize(this.current ?? this.createCurrent(), this.wanted);
  }

  private roll(): void {
    const { wanted, all } = this;
    const { maxSurge, maxUnavailable } = rollingLimits(this.deployment.spec.strategy, wanted);
    const current = this.current ?? this.createCurrent();
    const grown = Math.min(wanted, sizeOf(current) + Math.max(0, wanted + maxSurge - total(all, sizeOf)));
    if (grown !== sizeOf(current)) {
      this.resize(current, grown);
      return;
    }
    const floor = wanted - maxUnavailable;
    const removable = total(all, sizeOf) - floor - (sizeOf(current) - availableOf(current));
    const oldest = this.old.find((each) => availableOf(each) < sizeOf(each)) ?? this.old[0];
    if (!oldest || removable <= 0) return;
    const spare = sizeOf(oldest) - availableOf(oldest) || total(all, availableOf) - floor;
    this.resize(oldest, Math.max(0, sizeOf(oldest) - Math.max(0, Math.min(removable, spare))));
  }

  private createCurrent(): ReplicaSet {
    const { spec, metadata } = this.deployment;
    const hash = `k${templateRevision(spec.template).slice(0, 6)}`;
    const labels = { ...spec.template.metadata?.labels, [POD_TEMPLATE_HASH]: hash };
    return this.store.create<ReplicaSet>({
      apiVersion: REPLICA_SETS.apiVersion,
      kind: REPLICA_SETS.kind,
      metadata: childMetadata(this.deployment, `${metadata.name}-${hash}`, labels),
      spec: {
        replicas: 0,
        selector: { matchLabels: labels },
        template: { ...spec.template, metadata: { ...spec.template.metadata, labels } },
      },
    });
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
