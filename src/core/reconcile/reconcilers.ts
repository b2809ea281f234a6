import type { Ports } from './ports.js';
import { ReconcileLoop, type Reconciler } from './reconciler.js';
import { ROLLOUT_KIND } from './rollouts.js';
import { TRAFFIC_ROUTING_KIND } from './traffic-routings.js';

/** One for each kind that the controller serves. */
export function createReconcilers(ports: Ports): Reconciler[] {
  return [new ReconcileLoop(ROLLOUT_KIND, ports), new ReconcileLoop(TRAFFIC_ROUTING_KIND, ports)];
}
