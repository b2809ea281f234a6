import { GATEWAY_ROUTE_TYPES } from '../../core/api/gateway-routes.js';
import { ADVANCED_DAEMON_SETS, CLONE_SETS, DAEMON_SETS } from '../../core/api/workload-kinds.js';
import { CONTROLLER_REVISIONS, PODS, REPLICA_SETS } from '../../core/objects/kinds.js';
import type { Kind, KubeObject, ResourceType } from '../../core/objects/object.js';
import type { Change, Store } from '../store.js';
import { syncCloneSet } from './clone-sets.js';
import { syncDaemonSet } from './daemon-sets.js';
import { DeploymentController } from './deployments.js';
import { EndpointSliceController } from './endpoint-slices.js';
import { GarbageCollector } from './garbage-collector.js';
import { JobController } from './jobs.js';
import type { Kubelet } from './kubelet.js';
import { NODES, registerNodes } from './nodes.js';
import { syncReplicaSet } from './replica-sets.js';
import { StatefulSetController } from './stateful-sets.js';

const REACTION_MS = 10;

export interface Controller {
  /** It runs only after one of these kinds has changed, or when it is due. Unset, it runs in every step. */
  watches?: Kind[];
  /** When it next has work to do, even if nothing changes. */
  due?: number;
  /** Gets all changes since it last ran. */
  sync: (changes: Change[]) => void;
}

/** Returns when the object is next due. */
type Sync<T> = (store: Store, object: T) => number;

/** Reports success at once, long before the proxy acts on the route, as real gateways may. */
function acceptRoutes(store: Store): void {
  for (const route of GATEWAY_ROUTE_TYPES.flatMap((type) => store.list(type))) {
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
  private seen: number;
  protected readonly controllers: { controller: Controller; seen: number; revision?: number }[];

  constructor(
    private readonly store: Store,
    kubelet: Kubelet,
    first: Controller[] = [new GarbageCollector(store), new JobController(store)],
  ) {
    registerNodes(store);
    this.seen = store.changes.length;
    const each = <T extends KubeObject>(type: ResourceType<T>, children: Kind[], sync: Sync<T>): Controller => ({
      watches: [type, ...children],
      due: Infinity,
      sync(): void {
        let due = Infinity;
        for (const object of store.listActive(type)) due = Math.min(due, sync(store, object));
        this.due = due;
      },
    });
    this.controllers = [
      ...first,
      new DeploymentController(store),
      each(REPLICA_SETS, [PODS], syncReplicaSet),
      new StatefulSetController(store),
      each(DAEMON_SETS, [PODS, CONTROLLER_REVISIONS, NODES], syncDaemonSet),
      each(ADVANCED_DAEMON_SETS, [PODS, CONTROLLER_REVISIONS, NODES], syncDaemonSet),
      each(CLONE_SETS, [PODS, CONTROLLER_REVISIONS], syncCloneSet),
      kubelet,
      new EndpointSliceController(store),
    ].map((controller) => ({ controller, seen: 0, revision: undefined }));
  }

  get due(): number {
    let first = (this.store.changes[this.seen]?.at ?? Infinity) + REACTION_MS;
    for (const { controller } of this.controllers) first = Math.min(first, controller.due ?? Infinity);
    return first;
  }

  step(): void {
    const { store } = this;
    if (this.due > store.clock.elapsed) return;
    this.seen = store.changes.length;
    for (const entry of this.controllers) {
      const { watches, due = Infinity } = entry.controller;
      const revision = watches && store.revisionOf(watches);
      if (revision !== undefined && revision === entry.revision && due > store.clock.elapsed) continue;
      const changes = store.changes.slice(entry.seen);
      entry.seen = store.changes.length;
      entry.revision = revision;
      entry.controller.sync(changes);
    }
    this.gateway(store);
  }
}
