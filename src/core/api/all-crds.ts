import * as z from 'zod';
import { crdFor, ROLLOUT_COLUMNS, type Crd } from './crd.js';
import { ROLLOUTS } from './rollout.js';
import { specSchema } from './spec.js';
import { statusSchema } from './status.js';
import { TRAFFIC_ROUTINGS, trafficRoutingSchema } from './traffic-routing.js';
import { alphaSchema } from './v1alpha1/schema.js';

/**
 * Kruise's schema lets an object have no spec, and a v1alpha1 object that was stored unconverted has no workloadRef.
 * With these defaults, validation can say what is missing.
 */
const spec = specSchema
  .extend({ workloadRef: specSchema.shape.workloadRef.prefault({ apiVersion: '', kind: '', name: '' }) })
  .prefault({ strategy: {} });

/** Every CRD that Sluice serves. The controller adds the conversion webhook, since only it knows the address. */
export function allCrds(): Crd[] {
  const beta = z
    .object({ spec, status: statusSchema.optional() })
    .describe('Releases each new revision of a workload in steps.');
  const columns = ROLLOUT_COLUMNS.filter(({ name }) => !name.startsWith('CANARY'));
  return [
    crdFor(ROLLOUTS, { v1beta1: beta, v1alpha1: alphaSchema }, ROLLOUT_COLUMNS),
    crdFor(TRAFFIC_ROUTINGS, { v1alpha1: trafficRoutingSchema }, columns),
  ];
}
