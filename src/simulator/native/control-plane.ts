import type { VirtualClock } from '../clock.js';
import type { Store } from '../store.js';
import { syncCloneSets } from './clone-sets.js';
import { syncDaemonSets } from './daemon-sets.js';
import { syncDeployments } from './deployments.js';
import { syncEndpointSlices } from './endpoint-slices.js';
import { collectGarbage } from './garbage-collector.js';
import { acceptRoutes } from './gateway.js';
import { runPods, type PodStart } from './kubelet.js';
import { syncReplicaSets } from './replica-sets.js';
import { syncStatefulSets } from './stateful-sets.js';

const REACTION_MS = 10;

/** Kubernetes' own controllers, a kubelet and a gateway's status writer. All look again shortly after any change. */
export class ControlPlane {
  /** What the gateway does with a route. Replace it to have one that is late, silent or refuses. */
  gateway: (store: Store) => void = acceptRoutes;
  private seen = 0;
  private nextPodEvent = Infinity;

  constructor(
    private readonly store: Store,
    private readonly clock: VirtualClock,
    private readonly podStart: PodStart,
  ) {}

  get due(): number {
    return Math.min((this.store.changes[this.seen]?.at ?? Infinity) + REACTION_MS, this.nextPodEvent);
  }

  step(): void {
    const { store, clock } = this;
    if (this.due > clock.elapsed) return;
    this.seen = store.changes.length;
    collectGarbage(store);
    syncDeployments(store);
    syncReplicaSets(store);
    syncStatefulSets(store);
    syncDaemonSets(store);
    syncCloneSets(store);
    this.nextPodEvent = runPods(store, clock, this.podStart);
    syncEndpointSlices(store);
    this.gateway(store);
  }
}
