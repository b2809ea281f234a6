import * as z from 'zod';
import { resourceType, type KubeObject } from '../objects/object.js';
import { analysisSchema, time, type CheckSpec } from './analysis.js';
import { hooksSchema, type Hook } from './hooks.js';
import { canarySchema } from './spec.js';

export const WEEKDAYS = ['Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat', 'Sun'] as const;

const requirement = z.object({
  key: z.string().describe("The label's key."),
  operator: z.enum(['In', 'NotIn', 'Exists', 'DoesNotExist']).describe('How it is compared.'),
  values: z.array(z.string()).max(1000).optional().describe('For In and NotIn.'),
});

const labelSelector = z.object({
  matchLabels: z.record(z.string(), z.string()).optional().describe('Labels that must all be there.'),
  matchExpressions: z.array(requirement).max(20).optional().describe('Conditions that must all hold.'),
});

const defaults = canarySchema.pick({
  steps: true,
  analysis: true,
  notifications: true,
  rollbackWindow: true,
  abortOnDeadline: true,
});

const required = z.object({
  checks: analysisSchema.shape.checks.optional().describe("Run at every step, beside the Rollout's own."),
  hooks: hooksSchema.optional().describe("Called after the Rollout's own."),
});

const subjects = z.array(z.string().min(1).max(256)).max(50).optional();

const approvers = z.object({
  groups: subjects.describe('Groups, as the API server authenticates them.'),
  users: subjects.describe('Users. A ServiceAccount is system:serviceaccount:NAMESPACE:NAME.'),
});

const window = z.object({
  days: z.array(z.enum(WEEKDAYS)).min(1).max(WEEKDAYS.length).optional().describe('On which it opens. Default: all.'),
  from: z.string().max(20).describe('When it opens, such as "09:00".'),
  to: z.string().max(20).describe('When it closes, up to "24:00". A time before "from" is on the next day.'),
  timeZone: z.string().max(100).optional().describe('An IANA name, such as Europe/Berlin. Default UTC.'),
});

const freeze = z.object({
  from: time.describe('When it begins, such as 2027-11-25T00:00:00Z.'),
  to: time.describe('When it ends.'),
  reason: z.string().max(256).optional().describe('Shown in status.'),
});

export const policySpecSchema = z.object({
  namespaceSelector: labelSelector.optional().describe('The namespaces that it applies in. Default: all.'),
  rolloutSelector: labelSelector.optional().describe('The Rollouts that it applies to, by their labels. Default: all.'),
  defaults: defaults.optional().describe('For the fields of its strategy that a Rollout leaves out.'),
  required: required.optional().describe('What every release must pass, whatever its Rollout says.'),
  approvers: approvers.optional().describe('The only ones who may let a held revision past a pause or a check.'),
  windows: z.array(window).max(20).optional().describe('Releases advance only within one of these.'),
  freezes: z.array(freeze).max(100).optional().describe('No release advances during one of these.'),
});

export type PolicySpec = z.output<typeof policySpecSchema>;
export type Window = z.output<typeof window>;
export type DefaultField = keyof z.output<typeof defaults>;

export const DEFAULT_FIELDS = defaults.keyof().options;

export interface RolloutPolicy extends KubeObject {
  spec: PolicySpec;
}

export const ROLLOUT_POLICIES = resourceType<RolloutPolicy>('sluice.dev/v1', 'RolloutPolicy', 'rolloutpolicies');

/** A check or a hook that a policy requires. */
export interface Requirement<T> {
  policy: string;
  /** In the policy's list. */
  index: number;
  /** Under a name that no other requirement has. */
  item: T;
}

/** What the policies that select a Rollout add to it. */
export interface PoliciesInForce {
  /** In the order of their names. */
  policies: RolloutPolicy[];
  /** For each field that a policy has filled in, its name. */
  defaultsFrom: Partial<Record<DefaultField, string>>;
  checks: Requirement<CheckSpec>[];
  hooks: Requirement<Hook>[];
  /** Why the policies cannot be read. The rest is then empty. */
  unreadable?: string;
}

/** Where a requirement is written, for messages. */
export function requirementPath({ policy, index }: Requirement<unknown>, list: 'checks' | 'hooks'): string {
  return `${ROLLOUT_POLICIES.kind}/${policy} spec.required.${list}[${index}]`;
}
