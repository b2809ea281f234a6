import * as z from 'zod';
import { resourceType, type KubeObject } from '../objects/object.js';
import { GROUP } from './rollout.js';
import { headerModifier, matches, routingSchema } from './spec.js';
import { statusSchema } from './status.js';

export const SHARED_FINALIZER = 'rollouts.kruise.io/trafficrouting';
/** Followed by a Rollout's name, the finalizer by which it asks for the shared change. */
export const MEMBER_PREFIX = 'progressing.rollouts.kruise.io/';

const strategy = z.object({
  weight: z.int32().optional(),
  matches: matches.optional(),
  requestHeaderModifier: headerModifier.optional(),
});

const spec = z.object({ objectRef: z.array(routingSchema), strategy });

const { observedGeneration, phase, message, conditions, waitingFor, progress, graceExpectations } = statusSchema.shape;
const status = z
  .object({ observedGeneration, phase, message, conditions, waitingFor, progress, graceExpectations })
  .extend({
    inPlace: z.boolean().optional().describe('Whether the change is made and its grace period has run.'),
    applied: z.array(routingSchema).optional().describe('The routes that may bear the change.'),
  });

export const trafficRoutingSchema = z
  .object({ spec: spec.prefault({ objectRef: [], strategy: {} }), status: status.optional() })
  .describe('One route change, kept in place while any of several Rollouts is releasing.');

export type TrafficRouting = KubeObject & z.output<typeof trafficRoutingSchema>;

export type TrafficRoutingStatus = NonNullable<TrafficRouting['status']>;

export const TRAFFIC_ROUTINGS = resourceType<TrafficRouting>(`${GROUP}/v1alpha1`, 'TrafficRouting', 'trafficroutings');

export function membersOf({ metadata }: KubeObject): string[] {
  const members = metadata.finalizers?.filter((each) => each.startsWith(MEMBER_PREFIX)) ?? [];
  return members.map((each) => each.slice(MEMBER_PREFIX.length));
}
