import * as z from 'zod';
import { analysisSchema } from './analysis.js';
import { hooksSchema, notificationsSchema } from './hooks.js';

export const intOrString = z.union([z.int32(), z.string()]).meta({ 'x-kubernetes-int-or-string': true });
const stringMap = z.record(z.string(), z.string());
const metadata = z.object({
  labels: stringMap.optional().describe('Labels to add.'),
  annotations: stringMap.optional().describe('Annotations to add.'),
});
export const objectRef = z.object({
  apiVersion: z.string().describe('Its group and version, such as apps/v1.'),
  kind: z.string().describe('Its kind.'),
  name: z.string().describe('Its name.'),
});

const HEADER_NAME = /^[A-Za-z0-9!#$%&'*+\-.^_\x60|~]+$/;
const headerName = z.string().min(1).max(256).regex(HEADER_NAME).describe('Its name.');

const valueType = z.enum(['Exact', 'RegularExpression']).default('Exact').describe('How the value is compared.');
const headerMatch = z.object({
  name: headerName,
  value: z.string().min(1).max(4096).describe('The value to match.'),
  type: valueType,
});
const queryMatch = headerMatch.extend({ value: z.string().min(1).max(1024).describe('The value to match.') });

const pathMatch = z.object({
  type: z
    .enum(['Exact', 'PathPrefix', 'RegularExpression'])
    .default('PathPrefix')
    .describe('How the path is compared.'),
  value: z.string().max(1024).default('/').describe('The path to match.'),
});

const match = z.object({
  path: pathMatch.optional().describe("A condition on the request's path."),
  headers: z.array(headerMatch).max(16).optional().describe('Headers that must all match.'),
  queryParams: z.array(queryMatch).max(16).optional().describe('Query parameters that must all match.'),
});

export const matches = z.array(match);

const headerValues = z
  .array(z.object({ name: headerName, value: z.string().min(1).max(4096).describe('Its value.') }))
  .max(16);

export const headerModifier = z.object({
  set: headerValues.optional().describe('Headers to overwrite.'),
  add: headerValues.optional().describe('Headers to append to.'),
  remove: z.array(z.string()).max(16).optional().describe('Names of headers to remove.'),
});

export const stepSchema = z.object({
  replicas: intOrString
    .optional()
    .describe('Pods of the new revision in total: a number, or a percentage such as "20%".'),
  traffic: z.string().optional().describe('Share of requests for the new revision, such as "20%".'),
  matches: matches.optional().describe('Requests for the new revision. Any one match is enough; overrides traffic.'),
  mirror: z.string().optional().describe('In place of traffic: the share of requests that are copied, writes too.'),
  pause: z
    .object({ duration: z.int32().optional().describe('Seconds. Without it, the step waits for approval.') })
    .optional()
    .describe('The wait at the end of the step. Without a duration, it is for approval.'),
  requestHeaderModifier: headerModifier.optional().describe('Changes to the requests that go to the new revision.'),
  analysis: analysisSchema.optional().describe("Replaces the strategy's, for this step."),
});

export const routingSchema = z.object({
  service: z.string().describe('The Service in front of the workload. With no route, blue-green switches it.'),
  canaryService: z.string().optional().describe('A Service of your own for the new pods, in place of a generated one.'),
  gracePeriodSeconds: z.int32().default(3).describe('How long the proxy may take to apply a change.'),
  gateway: z
    .object({
      httpRouteName: z.string().optional().describe('An HTTPRoute.'),
      grpcRouteName: z.string().optional().describe('A GRPCRoute.'),
      tcpRouteName: z.string().optional().describe('A TCPRoute.'),
      tlsRouteName: z.string().optional().describe('A TLSRoute.'),
    })
    .optional()
    .describe('Gateway API routes that lead to the Service.'),
  ingress: z
    .object({
      name: z.string().describe('Its name.'),
      classType: z.string().optional().describe('Which controller serves it. Default nginx.'),
    })
    .optional()
    .describe('An Ingress that leads to the Service.'),
  customNetworkRefs: z.array(objectRef).optional().describe("Routes of other kinds, such as Istio's VirtualService."),
  sticky: z
    .object({
      cookie: z.string().default('canary').describe("The cookie's name."),
      maxAgeSeconds: z.int32().default(86_400).describe('How long a browser keeps it.'),
    })
    .optional()
    .describe('Keeps each browser on the side that a weight gave it.'),
  canaryMetadata: metadata.optional().describe('Added to the canary Service and Ingress.'),
});

const strategy = z.object({
  steps: z.array(stepSchema).max(50).optional().describe('What each step gives the new revision, in order.'),
  trafficRoutings: z.array(routingSchema).optional().describe('The Services and routes by which traffic is split.'),
  progressDeadlineSeconds: z.int32().optional().describe('Seconds without progress before Stalled. Default 600.'),
  abortOnDeadline: z.boolean().optional().describe('Abort the release at the progress deadline.'),
  rollbackWindow: z.int32().optional().describe('A return to one of this many stable revisions skips the steps.'),
  failureThreshold: intOrString.optional().describe("How many of a step's pods may be unready. Default 0."),
  trafficRoutingRef: z.string().optional().describe('A TrafficRouting that is to be in place during a release.'),
  disableGenerateCanaryService: z
    .boolean()
    .optional()
    .describe('Create no canary Service, for routes that tell the revisions apart by themselves.'),
  analysis: analysisSchema.optional().describe('Checks that each step must pass. A failure aborts.'),
  hooks: hooksSchema.optional().describe('Requests and Jobs that can hold a release or fail it.'),
  notifications: notificationsSchema
    .optional()
    .describe('Receivers that are told of a release. It never waits for them.'),
});

export const canarySchema = strategy.extend({
  enableExtraWorkloadForCanary: z.boolean().optional().describe('Run the new revision in a second Deployment.'),
  patchPodTemplateMetadata: metadata.optional().describe("Added to the second Deployment's pods."),
});

export const specSchema = z.object({
  workloadRef: objectRef.describe('The workload, in the same namespace.'),
  disabled: z.boolean().default(false).describe('Hands the workload back to Kubernetes.'),
  strategy: z
    .object({
      paused: z.boolean().optional().describe('Freezes the steps. Rollback and abort still act.'),
      canary: canarySchema
        .optional()
        .describe('Replaces the pods step by step, or runs the new ones in a second Deployment.'),
      blueGreen: strategy
        .optional()
        .describe('Starts the new pods beside all of the old ones, which stay until the promotion.'),
    })
    .describe('How a new revision is released: one of canary and blueGreen.'),
});

export type RolloutSpec = z.output<typeof specSchema>;
export type Strategy = z.output<typeof canarySchema>;
export type Step = z.output<typeof stepSchema>;
export type Match = z.output<typeof match>;
export type RoutingSpec = z.output<typeof routingSchema>;
export type Replicas = z.output<typeof intOrString>;
