import { ADVANCED_DAEMON_SETS, CLONE_SETS, DAEMON_SETS } from '../../core/api/workload-kinds.js';
import {
  CONTROLLER_REVISIONS,
  DEPLOYMENTS,
  GRPC_ROUTES,
  HTTP_ROUTES,
  PODS,
  REPLICA_SETS,
} from '../../core/objects/kinds.js';
import type { Kind, KubeObject, ResourceType } from '../../core/objects/object.js';
import type { Change, Store } from '../store.js';
import { syncCloneSet } from './clone-sets.js';
import { syncDaemonSet } from './daemon-sets.js';
import { syncDeployment } from './deployments.js';
import { EndpointSliceController } from './endpoint-slices.js';
import { GarbageCollector } from './garbage-collector.js';
import type { Kubelet } from './kubelet.js';
import { syncReplicaSet } from './replica-sets.js';
import { StatefulSetController } from './stateful-sets.js';

const REACTION_MS = 10;

interface Controller {
  /** It runs only after one of these kinds has changed. Unset, it runs after any change, and when a pod is due. */
  watches?: Kind[];
  /** Gets all changes since it last ran. */
  sync: (changes: Change[]) => void;
}

type Sync<T> = (store: Store, object: T) => void;

/** Reports success at once, long before the proxy acts on the route, as real gateways may. */
function acceptRoutes(store: Store): void {
  for (const route of [...store.list(HTTP_ROUTES), ...store.list(GRPC_ROUTES)]) {
    const observedGeneration = route.metadata.generation;
    const conditions = ['Accepted', 'ResolvedRefs'].map((type) => ({ type, status: 'True', observedGeneration }));
    store.setStatus(route, { parents: (route.spec.parentRefs ?? []).map((parentRef) => ({ parentRef, conditions })) });
  }
}

/** Kubernetes' own controllers, a kubelet and a gateway's status writer. Each reacts to a change shortly after it. */
export class ControlPlane {
  /** What the gateway does with a route. Replace it to have one that is late, silent or refuses. */
  gateway: (store: Store) => void = acceptRoutes;
  /** How many of the store's changes there were when the last step began. */
  private seen = 0;
  private readonly controllers: { controller: Controller; seen: number; revision?: number }[];

  constructor(
    private readonly store: Store,
    private readonly kubelet: Kubelet,
    collector = new GarbageCollector(store),
  ) {
    const each = <T extends KubeObject>(type: ResourceType<T>, children: Kind[], sync: Sync<T>): Controller => ({
      watches: [type, ...children],
      sync: () => {
        for (const object of store.listActive(type)) sync(store, object);
      },
    });
    this.controllers = [
      collector,
      each(DEPLOYMENTS, [REPLICA_SETS, PODS], syncDeployment),
      each(REPLICA_SETS, [PODS], syncReplicaSet),
      new StatefulSetController(store),
      each(DAEMON_SETS, [PODS, CONTROLLER_REVISIONS], syncDaemonSet),
      each(ADVANCED_DAEMON_SETS, [PODS, CONTROLLER_REVISIONS], syncDaemonSet),
      each(CLONE_SETS, [PODS, CONTROLLER_REVISIONS], syncCloneSet),
      kubelet,
      new EndpointSliceController(store),
    ].map((controller) => ({ controller, seen: 0, revision: undefined }));
  }

  get due(): number {
    return Math.min((this.store.changes[this.seen]?.at ?? Infinity) + REACTION_MS, this.kubelet.due);
  }

  step(): void {
    const { store } = this;
    if (this.due > store.clock.elapsed) return;
    this.seen = store.changes.length;
    for (const entry of this.controllers) {
      const revision = entry.controller.watches && store.revisionOf(entry.controller.watches);
      if (revision !== undefined && revision === entry.revision) continue;
      const changes = store.changes.slice(entry.seen);
      entry.seen = store.changes.length;
      entry.revision = revision;
      entry.controller.sync(changes);
    }
    this.gateway(store);
  }
}
