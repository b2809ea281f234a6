import { ROLLOUT_POLICIES, type RolloutPolicy } from '../core/api/policy.js';
import { memoized } from '../core/objects/memo.js';
import type { Kind, KubeObject, ObjectName, ResourceType } from '../core/objects/object.js';
import { matchesSelector } from '../core/objects/selector.js';
import type { Write } from '../core/objects/write.js';
import type { Cluster, Selection } from '../core/reconcile/ports.js';
import { indexKeys } from '../core/reconcile/relations.js';
import type { Store } from './store.js';
import type { LaggingView } from './view.js';

const keysOf = memoized(indexKeys);

/** The reconciler's port, over the simulator's store. */
export class SimulatedCluster implements Cluster {
  constructor(
    private readonly store: Store,
    private readonly view: LaggingView,
  ) {}

  get<T extends KubeObject>(type: ResourceType<T>, name: ObjectName): T | undefined {
    return this.view.get(type, name);
  }

  find<T extends KubeObject>(type: ResourceType<T>, key: string): T[] {
    return this.view.find(type, keysOf, key);
  }

  policies(): RolloutPolicy[] {
    return this.view.list(ROLLOUT_POLICIES);
  }

  has(): boolean {
    return true;
  }

  watch({ apiVersion, kind }: Kind): Promise<ResourceType> {
    return Promise.resolve({ apiVersion, kind, plural: '' });
  }

  watchAddOns(types: ResourceType[]): Promise<ResourceType[]> {
    return Promise.resolve(types.filter((type) => this.view.revisionOf([type]) > 0));
  }

  refresh(type: ResourceType, name: ObjectName): Promise<void> {
    this.view.refresh(type, name);
    return Promise.resolve();
  }

  list<T extends KubeObject>(type: ResourceType<T>, { namespace, selector }: Selection): Promise<T[]> {
    const inNamespace = this.store
      .list(type)
      .filter(({ metadata }) => metadata.namespace === (namespace ?? metadata.namespace));
    return Promise.resolve(inNamespace.filter(({ metadata }) => matchesSelector(selector, metadata.labels)));
  }

  async write(write: Write): Promise<void> {
    this.store.write(write);
    await this.refresh(write.type, write.name);
  }
}
