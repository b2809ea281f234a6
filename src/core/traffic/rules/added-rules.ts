import { releaseOf } from '../../api/position.js';
import { running, stepPositionOf } from '../../api/release.js';
import { stepsOf, type Rollout } from '../../api/rollout.js';
import type { Match } from '../../api/spec.js';
import { digest } from '../../objects/json.js';
import { memoized } from '../../objects/memo.js';
import type { Details } from '../../undo/undo-record.js';

/** A rule that leads to the canary and not to the stable side: one that a match step added, or the user's own. */
interface CanaryRule {
  id: string;
  rule: unknown;
}

export function ruleDigest(rule: unknown): string {
  return digest(rule, 10);
}

/** Whether a rule's text has all that a match asks for, however its provider spells that. */
function hasConditions(text: string, { path, headers = [], queryParams = [] }: Match): boolean {
  const conditions = [...headers, ...queryParams].flatMap(({ name, value }) => [name, value]);
  const wanted = [path?.value.replace(/\/$/, '') ?? '', ...conditions];
  return wanted.every((value) => text.includes(JSON.stringify(value).slice(1, -1).toLowerCase()));
}

function followsAStep({ rule }: CanaryRule, rollout: Rollout): boolean {
  const text = JSON.stringify(rule).toLowerCase();
  const release = running(releaseOf(rollout));
  const steps = [...stepsOf(rollout), (release && stepPositionOf(release).desired.traffic) ?? {}];
  return steps.some(({ matches = [] }: { matches?: Match[] }) => matches.some((match) => hasConditions(text, match)));
}

/** The rules that the record lists as ours. Each entry accounts for one rule at most, and the surest signs go first. */
export function recordedRules(rules: CanaryRule[], details: Details, rollout: Rollout): CanaryRule[] {
  const { added = [], usersOwn = [] } = details;
  const unknown = new Set(rules);
  const digestOf = memoized(({ rule }: CanaryRule) => ruleDigest(rule));
  const take = (fits: (rule: CanaryRule) => boolean): boolean => {
    for (const rule of unknown) if (fits(rule)) return unknown.delete(rule);
    return false;
  };
  for (const own of usersOwn) take((rule) => digestOf(rule) === own);
  const rest = [...unknown];
  const edited = added.filter((entry) => !take((rule) => digestOf(rule) === entry.digest));
  // An edit of every rule, of a path say, changes ours too.
  const missing = edited.filter((entry) => !take(({ id }) => id === entry.rule)).length;
  const likely = missing > 0 ? [...unknown].filter((rule) => followsAStep(rule, rollout)) : [];
  for (const rule of likely.slice(0, missing)) unknown.delete(rule);
  return rest.filter((rule) => !unknown.has(rule));
}

/**
 * For a record that is lost, or that dates from before added rules were listed: the rules with a step's conditions.
 * With no steps to go by, as in `sluice cleanup`, all of them, since they would lead to a Service that is about to go.
 */
export function unrecordedRules(rules: CanaryRule[], rollout: Rollout): CanaryRule[] {
  return stepsOf(rollout).length === 0 ? rules : rules.filter((rule) => followsAStep(rule, rollout));
}
