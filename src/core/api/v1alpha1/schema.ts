import * as z from 'zod';
import { canarySchema, specSchema, stepSchema } from '../spec.js';
import { statusSchema } from '../status.js';

const { workloadRef, strategy } = specSchema.shape;
const step = stepSchema.extend({
  weight: z.int32().optional().describe('The percentage of requests, and of pods unless replicas is set.'),
});

const spec = specSchema.extend({
  objectRef: z.object({ workloadRef: workloadRef.optional() }).optional(),
  workloadRef: workloadRef.optional(),
  rolloutID: z.string().optional().describe('Has no effect.'),
  strategy: strategy.extend({ canary: canarySchema.extend({ steps: z.array(step).optional() }).optional() }),
});

export const ROLLOUT_DESCRIPTION = 'Releases each new revision of a workload in steps.';

/** It has every field of v1beta1 too, so that nothing needs hiding and objects stay readable with no conversion. */
export const alphaSchema = z
  .object({ spec: spec.prefault({ strategy: {} }), status: statusSchema.partial().optional() })
  .describe(ROLLOUT_DESCRIPTION);

export type AlphaSpec = z.output<typeof alphaSchema>['spec'];
