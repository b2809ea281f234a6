import { stepsOf } from '../../api/rollout.js';
import { isRecord, nonEmpty, sameJson } from '../../objects/json.js';
import type { Details } from '../../undo/undo-record.js';
import type { ProviderInput } from '../provider.js';
import type { Dialect, Weighted } from './dialect.js';

// Takes cookies and mirrors off a route's rules, which leaves weights and matches to be undone.

export interface BareRules<Rule> {
  rules: Rule[];
  /** Whether a mirror or a rule for cookies led to the canary. */
  fedCanary: boolean;
}

/** With no steps to go by, as in `sluice cleanup`, a mirror would lead to a Service that is about to go. */
function mayMirror({ rollout }: ProviderInput): boolean {
  return stepsOf(rollout).length === 0 || stepsOf(rollout).some(({ mirror }) => mirror);
}

/** `details` is undefined if the record is lost. */
export function withoutAdditions<Rule, Backend extends Weighted>(
  { sticky, mirror }: Dialect<Rule, Backend>,
  live: Rule[],
  input: ProviderInput,
  details: Details | undefined,
): BareRules<Rule> {
  const maxAgeSeconds = (details ? details.sticky : input.routing.sticky)?.maxAgeSeconds;
  const unstuck = sticky?.without(live, input.sides, maxAgeSeconds) ?? live;
  if (!mirror || !(details ? details.mirror : mayMirror(input)))
    return { rules: unstuck, fedCanary: unstuck.length < live.length };
  const rules = unstuck.map((rule) => mirror.without(rule, input.sides));
  return { rules, fedCanary: unstuck.length < live.length || !sameJson(rules, unstuck) };
}

function pruned(value: unknown): unknown {
  if (Array.isArray(value)) return nonEmpty(value.map(pruned));
  if (!isRecord(value)) return value;
  const members = Object.entries(value).map(([key, member]) => [key, pruned(member)] as const);
  return members.some(([, member]) => member !== undefined) ? Object.fromEntries(members) : undefined;
}

/** The rules with an empty list or map, which would go when an addition is taken out of it. */
export function withEmptyFields(rules: unknown[]): Details['empties'] {
  return nonEmpty(rules.filter(isRecord).filter((rule) => !sameJson(pruned(rule), rule)));
}

/** Gives a rule its empty fields back. */
export function withEmptiesOf<Rule>(rule: Rule, recorded: unknown[] = []): Rule {
  return (recorded.find((each) => sameJson(pruned(each), pruned(rule))) as Rule | undefined) ?? rule;
}
