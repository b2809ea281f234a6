import { matches as matchesSchema, type Match, type RoutingSpec } from '../../core/api/spec.js';
import { providersOf, stepFindings } from '../../core/traffic/validate.js';
import type { Traffic } from '../../core/traffic/capabilities.js';
import type { Field } from './field.js';
import { partialRollout } from './partial-rollout.js';

export const MAX_MATCHES = 16;

export type Condition = NonNullable<Match['headers']>[number];

function literal(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

// Anchored at both ends, since some proxies search a value for a pattern and others match the whole.
const COMPARISONS: Record<string, (text: string) => Omit<Condition, 'name'>> = {
  exact: (value) => ({ value, type: 'Exact' }),
  regex: (value) => ({ value, type: 'RegularExpression' }),
  prefix: (text) => ({ value: `^${literal(text)}.*$`, type: 'RegularExpression' }),
  suffix: (text) => ({ value: `^.*${literal(text)}$`, type: 'RegularExpression' }),
};

/** From Istio's way to compare a value, which both rivals use. */
export function conditionOf(name: string, field: Field): Condition {
  const [key = '', ...more] = field.keys();
  const compare = more.length === 0 && Object.hasOwn(COMPARISONS, key) ? COMPARISONS[key] : undefined;
  if (!compare) return field.refuse(`must have one of ${Object.keys(COMPARISONS).join(', ')}`);
  return { name, ...compare(field.get(key).requiredText()) };
}

export function conditionsOf(field: Field): Condition[] | undefined {
  return field.isSet ? field.entries().map(([name, each]) => conditionOf(name, each)) : undefined;
}

/** Why these routes cannot send a step's matches, or its mirror, to the canary. */
export function trafficLimit(trafficRoutings: RoutingSpec[], traffic: Traffic): string | undefined {
  if ((traffic.matches?.length ?? 0) > MAX_MATCHES) return `a step may have only ${MAX_MATCHES} matches`;
  const [issue] = matchesSchema.safeParse(traffic.matches ?? []).error?.issues ?? [];
  if (issue) return `${String(issue.path.at(-1))} is not valid`;
  const providers = providersOf(partialRollout({ trafficRoutings }), {});
  if (providers.length === 0) return 'there is no route that could apply it';
  return stepFindings(providers, traffic, '').errors[0]?.cause;
}
