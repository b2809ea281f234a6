import { ROLLOUTS, type Rollout } from '../../core/api/rollout.js';
import { applyPatch } from '../../core/objects/apply-patch.js';
import { sameKind, type KubeObject, type ObjectName, type ResourceType } from '../../core/objects/object.js';
import type { Cluster } from '../../core/reconcile/ports.js';

/** A cluster plus one Rollout that exists only here. It goes when its finalizer does. */
export function withInMemoryRollout(cluster: Cluster, rollout: Rollout): Cluster & { standIn: Rollout | undefined } {
  return {
    standIn: rollout,
    find: (type, key) => cluster.find(type, key),
    follow: async (each) => cluster.follow?.(each),
    watch: (kind) => cluster.watch(kind),
    refresh: (type, name) => cluster.refresh(type, name),
    list: (type, scope) => cluster.list(type, scope),
    get<T extends KubeObject>(type: ResourceType<T>, name: ObjectName): T | undefined {
      if (!sameKind(type, ROLLOUTS)) return cluster.get(type, name);
      if (cluster.get(ROLLOUTS, name))
        throw new Error(`Rollout ${name.name} exists again, so the controller takes over`);
      return this.standIn as T | undefined;
    },
    async write(write): Promise<void> {
      if (write.type !== ROLLOUTS || write.verb !== 'patch' || !this.standIn) return cluster.write(write);
      const patched = applyPatch(this.standIn, write.patch) as Rollout;
      this.standIn = patched.metadata.finalizers?.length ? patched : undefined;
    },
  };
}
