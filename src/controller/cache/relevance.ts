import { asReleased } from '../../core/api/as-released.js';
import { OWNER } from '../../core/api/keys.js';
import { ROLLOUTS, servicesOf, type Rollout } from '../../core/api/rollout.js';
import { DEPLOYMENTS, ENDPOINT_SLICES, PODS, REPLICA_SETS, SERVICE_NAME, SERVICES } from '../../core/objects/kinds.js';
import { controllerOf } from '../../core/objects/metadata.js';
import { sameKind, type KubeObject, type ResourceType } from '../../core/objects/object.js';
import { workloadOf } from '../../core/reconcile/snapshot.js';
import { indexKeys, keyTo } from '../../core/reconcile/relations.js';
import type { KubeCluster } from './kube-cluster.js';

/** Most of a cluster's objects are of these types, and most of those concern no Rollout. */
export const FILTERED_TYPES: ResourceType[] = [REPLICA_SETS, PODS, ENDPOINT_SLICES];
const LABEL_VALUE = /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/;

/** Decides which ReplicaSets, pods and EndpointSlices are cached: those of a Rollout's workload and Services. */
export class Relevance {
  /** By the index key of each workload and Service, when the cache has all that belongs to it. */
  private readonly followed = new Map<string, Promise<void>>();

  constructor(private readonly cache: KubeCluster) {}

  matters(object: KubeObject): boolean {
    const { namespace, labels } = object.metadata;
    if (labels?.[OWNER] !== undefined || indexKeys(object).some((key) => this.followed.has(key))) return true;
    const parent = controllerOf(object);
    if (!parent || !sameKind(parent, REPLICA_SETS)) return false;
    // The pod's event may come before its ReplicaSet's, whose name is the Deployment's and a hash.
    const deployment = keyTo(DEPLOYMENTS, { namespace, name: parent.name.replace(/-[^-]+$/, '') });
    if (this.followed.has(deployment)) return true;
    return this.cache.get(REPLICA_SETS, { namespace, name: parent.name }) !== undefined;
  }

  /** For the Rollouts that are known before the filtered types are listed. */
  assume(rollouts: Rollout[]): void {
    const listed = Promise.resolve();
    for (const rollout of rollouts) for (const [key] of this.needs(asReleased(rollout))) this.followed.set(key, listed);
  }

  async follow(rollout: Rollout): Promise<void> {
    for (const [key, backfill] of this.needs(rollout)) {
      const ready = this.followed.get(key) ?? Promise.resolve().then(backfill);
      this.followed.set(key, ready);
      await ready.catch((error: unknown) => {
        this.followed.delete(key);
        throw error;
      });
    }
  }

  /** Forgets what this version of a Rollout named, unless some Rollout still does. */
  release(rollout: Rollout): void {
    for (const [key] of this.needs(asReleased(rollout))) {
      if (this.cache.find(ROLLOUTS, key).length > 0 || !this.followed.delete(key)) continue;
      const replicaSets = this.cache.find(REPLICA_SETS, key);
      for (const type of FILTERED_TYPES) this.cache.sweep(type, key);
      for (const { metadata } of replicaSets) this.cache.sweep(PODS, keyTo(REPLICA_SETS, metadata));
    }
  }

  private needs(rollout: Rollout): [string, () => Promise<void>][] {
    const { namespace } = rollout.metadata;
    const { workloadRef } = rollout.spec;
    return [
      [keyTo(workloadRef, { namespace, name: workloadRef.name }), () => this.backfillWorkload(rollout)],
      ...servicesOf(rollout).map((service): [string, () => Promise<void>] => [
        keyTo(SERVICES, { namespace, name: service }),
        () => this.backfillService(namespace, service),
      ]),
    ];
  }

  private async backfillService(namespace: string | undefined, name: string): Promise<void> {
    if (!LABEL_VALUE.test(name)) return;
    await this.cache.backfill(ENDPOINT_SLICES, namespace, { matchLabels: { [SERVICE_NAME]: name } });
  }

  private async backfillWorkload(rollout: Rollout): Promise<void> {
    const { cache } = this;
    const workload = await workloadOf(cache, rollout);
    if (!workload) return;
    const [{ namespace }, { selector }] = [workload.metadata, workload.spec];
    if (sameKind(workload, DEPLOYMENTS)) await cache.backfill(REPLICA_SETS, namespace, selector);
    await cache.backfill(PODS, namespace, selector);
  }
}
