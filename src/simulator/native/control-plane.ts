import {
  ADVANCED_DAEMON_SETS,
  ADVANCED_STATEFUL_SETS,
  CLONE_SETS,
  DAEMON_SETS,
  STATEFUL_SETS,
  type WorkloadType,
} from '../../core/api/workload-kinds.js';
import {
  CONTROLLER_REVISIONS,
  DEPLOYMENTS,
  ENDPOINT_SLICES,
  PODS,
  REPLICA_SETS,
  SERVICES,
} from '../../core/objects/kinds.js';
import type { Kind, KubeObject, ResourceType } from '../../core/objects/object.js';
import type { VirtualClock } from '../clock.js';
import type { Change, Store } from '../store.js';
import { syncCloneSet } from './clone-sets.js';
import { syncDaemonSet } from './daemon-sets.js';
import { syncDeployment } from './deployments.js';
import { EndpointSliceController } from './endpoint-slices.js';
import { GarbageCollector } from './garbage-collector.js';
import { acceptRoutes } from './gateway.js';
import { Kubelet, type PodStart } from './kubelet.js';
import { listActive } from './owned.js';
import { syncReplicaSet } from './replica-sets.js';
import { StatefulSetController } from './stateful-sets.js';

const REACTION_MS = 10;

interface Controller {
  /** It runs only after one of these kinds has changed. Unset, it runs after any change, and when a pod is due. */
  watches?: Kind[];
  /** Gets all changes since it last ran. */
  sync: (changes: Change[]) => void;
}

/** Kubernetes' own controllers, a kubelet and a gateway's status writer. Each reacts to a change shortly after it. */
export class ControlPlane {
  /** What the gateway does with a route. Replace it to have one that is late, silent or refuses. */
  gateway: (store: Store) => void = acceptRoutes;
  /** How many of the store's changes there were when the last step began. */
  private seen = 0;
  private readonly kubelet: Kubelet;
  private readonly controllers: (Controller & { seen: number; revision?: number })[];

  constructor(
    private readonly store: Store,
    private readonly clock: VirtualClock,
    podStart: PodStart,
  ) {
    const each = <T extends KubeObject>(
      type: ResourceType<T>,
      children: Kind[],
      sync: (store: Store, object: T) => void,
    ): Controller => ({
      watches: [type, ...children],
      sync: () => {
        for (const object of listActive(store, type)) sync(store, object);
      },
    });
    const podSet = (type: WorkloadType, sync: typeof syncCloneSet): Controller =>
      each(type, [PODS, CONTROLLER_REVISIONS], sync);
    const [collector, slices] = [new GarbageCollector(store), new EndpointSliceController(store)];
    const statefulSets = new StatefulSetController(store);
    this.kubelet = new Kubelet(store, clock, podStart);
    const controllers: Controller[] = [
      { sync: collector.sync.bind(collector) },
      each(DEPLOYMENTS, [REPLICA_SETS, PODS], syncDeployment),
      each(REPLICA_SETS, [PODS], syncReplicaSet),
      {
        watches: [STATEFUL_SETS, ADVANCED_STATEFUL_SETS, PODS, CONTROLLER_REVISIONS],
        sync: statefulSets.sync.bind(statefulSets),
      },
      podSet(DAEMON_SETS, syncDaemonSet),
      podSet(ADVANCED_DAEMON_SETS, syncDaemonSet),
      podSet(CLONE_SETS, syncCloneSet),
      { sync: this.kubelet.sync.bind(this.kubelet) },
      { watches: [SERVICES, PODS, ENDPOINT_SLICES], sync: slices.sync.bind(slices) },
    ];
    this.controllers = controllers.map(({ watches, sync }) => ({ watches, sync, seen: 0, revision: undefined }));
  }

  get due(): number {
    return Math.min((this.store.changes[this.seen]?.at ?? Infinity) + REACTION_MS, this.kubelet.due);
  }

  step(): void {
    const { store, clock } = this;
    if (this.due > clock.elapsed) return;
    this.seen = store.changes.length;
    for (const controller of this.controllers) {
      const revision = controller.watches && store.revisionOf(controller.watches);
      if (revision !== undefined && revision === controller.revision) continue;
      const changes = store.changes.slice(controller.seen);
      controller.seen = store.changes.length;
      controller.revision = revision;
      controller.sync(changes);
    }
    this.gateway(store);
  }
}
