import { NODES, sandboxNode } from '../../../src/sandbox/scheduler.js';
import { kubectl } from './kubectl.js';

const POOL = 'sandbox.sluice.dev/pool';

/** Nodes that only one test's pods can use, so that it can drain them in a cluster that it shares. */
export class NodePool {
  names = [];

  constructor(sandbox, name) {
    this.sandbox = sandbox;
    this.name = name;
  }

  /** What a pod's spec needs in order to run here, and nowhere else. */
  get placement() {
    return { nodeSelector: { [POOL]: this.name }, tolerations: [{ key: POOL, operator: 'Exists' }] };
  }

  async add(count) {
    for (let added = 0; added < count; added++) {
      const name = `${this.name}-node-${this.names.length + 1}`;
      const taints = [{ key: POOL, value: 'true', effect: 'NoSchedule' }];
      await this.sandbox.client.create(NODES, sandboxNode(name, { [POOL]: this.name }, { taints }));
      this.names.push(name);
    }
  }

  /** Resolves once the node's pods are gone. kubectl tries a refused eviction again every five seconds. */
  drain(node) {
    return kubectl(this.sandbox, 'drain', node, '--ignore-daemonsets');
  }

  cordon(node) {
    return kubectl(this.sandbox, 'cordon', node);
  }

  uncordon(node) {
    return kubectl(this.sandbox, 'uncordon', node);
  }
}
