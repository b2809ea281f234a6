import { ROLLOUTS, type Rollout } from '../../core/api/rollout.js';
import { applyPatch } from '../../core/objects/apply-patch.js';
import type { LabelSelector } from '../../core/objects/kinds.js';
import { sameKind, type Kind, type KubeObject, type ObjectName, type ResourceType } from '../../core/objects/object.js';
import type { Write } from '../../core/objects/write.js';
import type { Cluster } from '../../core/reconcile/ports.js';

/** A cluster plus one Rollout that exists only here. It goes when its finalizer does. */
export class ClusterWithInMemoryRollout implements Cluster {
  constructor(
    private readonly cluster: Cluster,
    public standIn: Rollout | undefined,
  ) {}

  get<T extends KubeObject>(type: ResourceType<T>, name: ObjectName): T | undefined {
    if (!sameKind(type, ROLLOUTS)) return this.cluster.get(type, name);
    if (this.cluster.get(ROLLOUTS, name))
      throw new Error(`Rollout ${name.name} exists again, so the controller takes over`);
    return this.standIn as T | undefined;
  }

  find<T extends KubeObject>(type: ResourceType<T>, key: string): T[] {
    return this.cluster.find(type, key);
  }

  async follow(rollout: Rollout): Promise<void> {
    await this.cluster.follow?.(rollout);
  }

  watch(kind: Kind): Promise<ResourceType | undefined> {
    return this.cluster.watch(kind);
  }

  refresh(type: ResourceType, name: ObjectName): Promise<void> {
    return this.cluster.refresh(type, name);
  }

  list<T extends KubeObject>(
    type: ResourceType<T>,
    namespace: string | undefined,
    selector: LabelSelector,
  ): Promise<T[]> {
    return this.cluster.list(type, namespace, selector);
  }

  async write(write: Write): Promise<void> {
    if (write.type !== ROLLOUTS || write.verb !== 'patch' || !this.standIn) return this.cluster.write(write);
    const patched = applyPatch(this.standIn, write.patch) as Rollout;
    this.standIn = patched.metadata.finalizers?.length ? patched : undefined;
  }
}
