import { PODS } from '../../../../src/core/objects/kinds.js';
import { controllerOf } from '../../../../src/core/objects/metadata.js';
import { NODES } from '../../../../src/simulator/native/nodes.js';
import { evict } from './disruption.js';

/** `kubectl drain --ignore-daemonsets`. It tries a refused eviction again after each change, and not on a timer. */
export class Drains {
  draining = new Set();

  constructor(store) {
    this.store = store;
  }

  drain(name) {
    this.cordon(name, true);
    this.draining.add(name);
    this.sync();
  }

  uncordon(name) {
    this.cordon(name, false);
    this.draining.delete(name);
  }

  cordon(name, unschedulable) {
    this.store.patch(NODES, { name }, { type: 'merge', body: { spec: { unschedulable: unschedulable || null } } });
  }

  sync() {
    if (this.draining.size === 0) return;
    for (const pod of this.store.list(PODS))
      if (this.draining.has(pod.spec.nodeName) && controllerOf(pod)?.kind !== 'DaemonSet') evict(this.store, pod);
  }
}
