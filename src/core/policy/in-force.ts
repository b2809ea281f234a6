import type { FieldError } from '../api/field-error.js';
import {
  DEFAULT_FIELDS,
  ROLLOUT_POLICIES,
  type DefaultField,
  type PoliciesInForce,
  type Requirement,
  type RolloutPolicy,
} from '../api/policy.js';
import { renamedBeside } from '../api/requirements.js';
import { strategyOf, strategyPath, type Rollout } from '../api/rollout.js';
import type { Strategy } from '../api/spec.js';
import { sameJson } from '../objects/json.js';
import type { Labels } from '../objects/object.js';
import { matchesSelector } from '../objects/selector.js';

/** Those that select a Rollout in a namespace with these labels, in the order of their names. */
export function selecting(policies: RolloutPolicy[], rollout: Rollout, namespaceLabels?: Labels): RolloutPolicy[] {
  const selects = ({ spec: { namespaceSelector = {}, rolloutSelector = {} } }: RolloutPolicy): boolean =>
    matchesSelector(namespaceSelector, namespaceLabels) && matchesSelector(rolloutSelector, rollout.metadata.labels);
  return policies.filter(selects).sort((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1));
}

export function policiesOf({ inForce }: Rollout): RolloutPolicy[] {
  return inForce?.policies ?? [];
}

export function policyId(name: string): string {
  return `${ROLLOUT_POLICIES.kind}/${name}`;
}

/** Some clients write an empty list for no steps. An empty list of anything else is meant. */
function leavesOut(strategy: Strategy, field: DefaultField): boolean {
  return field === 'steps' ? !strategy.steps?.length : strategy[field] === undefined;
}

/** What two policies both require runs once. */
function requirements<T extends { name?: string }>(
  policies: RolloutPolicy[],
  listOf: (policy: RolloutPolicy) => T[] | undefined,
): Requirement<T>[] {
  const written = policies.flatMap((each) =>
    (listOf(each) ?? []).map((item, index) => ({ policy: each.metadata.name, index, item })),
  );
  const named: Requirement<T>[] = [];
  for (const each of written) {
    const earlier = named.map(({ item }) => item);
    if (written.find(({ item }) => sameJson(item, each.item)) === each)
      named.push({ ...each, item: renamedBeside(earlier, each.item) });
  }
  return named;
}

/** The Rollout as it runs under these policies. Only the result has their defaults, and it is never stored. */
export function withPolicies(rollout: Rollout, policies: RolloutPolicy[]): Rollout {
  if (policies.length === 0) return rollout;
  const strategy = { ...strategyOf(rollout) };
  const defaultsFrom: PoliciesInForce['defaultsFrom'] = {};
  for (const field of DEFAULT_FIELDS.filter((each) => leavesOut(strategy, each))) {
    const first = policies.find(({ spec }) => !leavesOut(spec.defaults ?? {}, field));
    if (!first) continue;
    defaultsFrom[field] = first.metadata.name;
    Object.assign(strategy, { [field]: first.spec.defaults?.[field] });
  }
  const { canary, blueGreen, paused } = rollout.spec.strategy;
  const filled = { paused, canary: canary && strategy, blueGreen: blueGreen && strategy };
  const checks = requirements(policies, ({ spec }) => spec.required?.checks);
  const hooks = requirements(policies, ({ spec }) => spec.required?.hooks);
  return {
    ...rollout,
    spec: { ...rollout.spec, strategy: filled },
    inForce: { policies, defaultsFrom, checks, hooks },
  };
}

export function withUnreadablePolicies(rollout: Rollout, unreadable: string): Rollout {
  return { ...rollout, inForce: { policies: [], defaultsFrom: {}, checks: [], hooks: [], unreadable } };
}

/** A field's path, or a message that begins with one, naming the policy's field where that has filled it in. */
export function asWrittenPath(rollout: Rollout, text: string): string {
  const at = `${strategyPath(rollout)}.`;
  const field = DEFAULT_FIELDS.find((each) => text.startsWith(at + each));
  const policy = field && rollout.inForce?.defaultsFrom[field];
  return policy ? `${policyId(policy)} spec.defaults.${text.slice(at.length)}` : text;
}

export function asWrittenErrors(rollout: Rollout, errors: FieldError[]): FieldError[] {
  return errors.map(({ field, cause }) => ({ field: asWrittenPath(rollout, field), cause }));
}
