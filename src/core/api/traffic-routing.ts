import * as z from 'zod';
import type { KubeObject, ResourceType } from '../objects/object.js';
import { GROUP } from './rollout.js';
import { headerModifier, matches, routingSchema } from './spec.js';
import { statusSchema } from './status.js';

export const SHARED_FINALIZER = 'rollouts.kruise.io/trafficrouting';
/** Followed by a Rollout's name, the finalizer by which it asks for the shared change. */
export const MEMBER_PREFIX = 'progressing.rollouts.kruise.io/';

export const trafficRoutingSchema = z
  .object({
    spec: z
      .object({
        objectRef: z.array(routingSchema),
        strategy: z.object({
          weight: z.int32().optional(),
          matches: matches.optional(),
          requestHeaderModifier: headerModifier.optional(),
        }),
      })
      .prefault({ objectRef: [], strategy: {} }),
    status: statusSchema
      .pick({
        observedGeneration: true,
        phase: true,
        message: true,
        conditions: true,
        waitingFor: true,
        progress: true,
        graceExpectations: true,
      })
      .extend({
        inPlace: z.boolean().optional().describe('Whether the change is made and its grace period has run.'),
        applied: z.array(routingSchema).optional().describe('The routes that may bear the change.'),
      })
      .optional(),
  })
  .describe('One route change, kept in place while any of several Rollouts is releasing.');

export type TrafficRouting = KubeObject & z.output<typeof trafficRoutingSchema>;

export type TrafficRoutingStatus = NonNullable<TrafficRouting['status']>;

export const TRAFFIC_ROUTINGS: ResourceType<TrafficRouting> = {
  apiVersion: `${GROUP}/v1alpha1`,
  kind: 'TrafficRouting',
  plural: 'trafficroutings',
};

export function membersOf({ metadata }: KubeObject): string[] {
  return (metadata.finalizers ?? [])
    .filter((each) => each.startsWith(MEMBER_PREFIX))
    .map((each) => each.slice(MEMBER_PREFIX.length));
}
