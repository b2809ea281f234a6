import * as z from 'zod';
import { analysisSchema } from './analysis.js';
import { hooksSchema, notificationsSchema } from './hooks.js';

export const intOrString = z.union([z.int32(), z.string()]).meta({ 'x-kubernetes-int-or-string': true });
const stringMap = z.record(z.string(), z.string());
const metadata = z.object({ labels: stringMap.optional(), annotations: stringMap.optional() });
export const objectRef = z.object({ apiVersion: z.string(), kind: z.string(), name: z.string() });

const HEADER_NAME = /^[A-Za-z0-9!#$%&'*+\-.^_\x60|~]+$/;
const headerName = z.string().min(1).max(256).regex(HEADER_NAME);

const valueType = z.enum(['Exact', 'RegularExpression']).default('Exact');
const headerMatch = z.object({ name: headerName, value: z.string().min(1).max(4096), type: valueType });
const queryMatch = headerMatch.extend({ value: z.string().min(1).max(1024) });

const pathMatch = z.object({
  type: z.enum(['Exact', 'PathPrefix', 'RegularExpression']).default('PathPrefix'),
  value: z.string().max(1024).default('/'),
});

const match = z.object({
  path: pathMatch.optional(),
  headers: z.array(headerMatch).max(16).optional(),
  queryParams: z.array(queryMatch).max(16).optional(),
});

export const matches = z.array(match);

const headerValues = z.array(z.object({ name: headerName, value: z.string().min(1).max(4096) })).max(16);

export const headerModifier = z.object({
  set: headerValues.optional(),
  add: headerValues.optional(),
  remove: z.array(z.string()).max(16).optional(),
});

export const stepSchema = z.object({
  replicas: intOrString
    .optional()
    .describe('Pods of the new revision in total: a number, or a percentage such as "20%".'),
  traffic: z.string().optional().describe('Share of requests for the new revision, such as "20%".'),
  matches: matches.optional().describe('Requests for the new revision. Any one match is enough; overrides traffic.'),
  pause: z
    .object({ duration: z.int32().optional().describe('Seconds. Without it, the step waits for approval.') })
    .optional(),
  requestHeaderModifier: headerModifier.optional().describe('Changes to the requests that go to the new revision.'),
  analysis: analysisSchema.optional().describe("Replaces the strategy's, for this step."),
});

export const routingSchema = z.object({
  service: z.string().describe('The Service in front of the workload.'),
  gracePeriodSeconds: z.int32().default(3).describe('How long the proxy may take to apply a change.'),
  gateway: z.object({ httpRouteName: z.string().optional(), grpcRouteName: z.string().optional() }).optional(),
  ingress: z.object({ name: z.string(), classType: z.string().optional() }).optional(),
  customNetworkRefs: z.array(objectRef).optional(),
  canaryMetadata: metadata.optional(),
});

const strategy = z.object({
  steps: z.array(stepSchema).max(50).optional(),
  trafficRoutings: z.array(routingSchema).optional(),
  progressDeadlineSeconds: z.int32().optional().describe('Seconds without progress before Stalled. Default 600.'),
  abortOnDeadline: z.boolean().optional().describe('Abort the release at the progress deadline.'),
  rollbackWindow: z.int32().optional().describe('A return to one of this many stable revisions skips the steps.'),
  failureThreshold: intOrString.optional().describe("How many of a step's pods may be unready. Default 0."),
  trafficRoutingRef: z.string().optional().describe('A TrafficRouting that is to be in place during a release.'),
  disableGenerateCanaryService: z.boolean().optional(),
  analysis: analysisSchema.optional().describe('Checks that each step must pass. A failure aborts.'),
  hooks: hooksSchema.optional(),
  notifications: notificationsSchema.optional(),
});

export const canarySchema = strategy.extend({
  enableExtraWorkloadForCanary: z.boolean().optional().describe('Run the new revision in a second Deployment.'),
  patchPodTemplateMetadata: metadata.optional().describe("Added to the second Deployment's pods."),
});

export const specSchema = z.object({
  workloadRef: objectRef.describe('The workload, in the same namespace.'),
  disabled: z.boolean().default(false).describe('Hands the workload back to Kubernetes.'),
  strategy: z.object({
    paused: z.boolean().optional().describe('Freezes the steps. Rollback and abort still act.'),
    canary: canarySchema.optional(),
    blueGreen: strategy.optional(),
  }),
});

export type RolloutSpec = z.output<typeof specSchema>;
export type Strategy = z.output<typeof canarySchema>;
export type Step = z.output<typeof stepSchema>;
export type Match = z.output<typeof match>;
export type RoutingSpec = z.output<typeof routingSchema>;
export type Replicas = z.output<typeof intOrString>;
