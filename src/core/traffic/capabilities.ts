import type { Match, Step } from '../api/spec.js';
import type { DesiredTraffic } from '../api/status.js';

export type Traffic = Omit<DesiredTraffic, 'replicas'>;
export type HeaderModifier = NonNullable<Step['requestHeaderModifier']>;

/** A field, and why a provider cannot express it. */
export type Limit = [field: string, cause: string];

export interface MatchRule {
  /** What it accepts, as the manual says it. */
  accepts: string;
  /** The field is a path below the match. `earlier` are the step's matches that the provider has taken so far. */
  limit: (match: Match, earlier: Match[]) => Limit | undefined;
}

/** What a provider can do, besides splitting by weight. Admission, `lint`, `doctor` and the manual all read this. */
export interface Capabilities {
  matches: (keyof Match)[];
  headerChanges: (keyof HeaderModifier)[];
  rules?: MatchRule[];
  /** Whether it can keep each browser on its side. */
  sticks?: boolean;
  /** Whether it can copy requests to the canary. */
  mirrors?: boolean;
  /**
   * For a load balancer that registers pods as targets, which takes time. The canary joins its route at weight 0 before
   * it has pods, and goes back to 0 before it leaves. With other providers it joins with its weight, once it serves.
   */
  registersTargets?: { leastGraceSeconds: number };
  /** Whether it can tell the sides apart when they share a Service. */
  sharesService?: boolean;
  /** Whether its change is a route of its own, which may lead to any Service. */
  addsRoute?: boolean;
}

export const WEIGHTS_ONLY: Capabilities = { matches: [], headerChanges: [] };
export const EVERY_STEP: Capabilities = {
  matches: ['path', 'headers', 'queryParams'],
  headerChanges: ['set', 'add', 'remove'],
};

function isSet(value: unknown): boolean {
  return Array.isArray(value) ? value.length > 0 : value !== undefined;
}

function unsupportedKey(value: object | undefined, supported: string[]): string | undefined {
  return Object.entries(value ?? {}).find(([key, member]) => isSet(member) && !supported.includes(key))?.[0];
}

/** For each of a step's matches, why the provider cannot express it, if it cannot. */
export function matchLimits({ matches: keys, rules = [] }: Capabilities, matches: Match[] = []): (Limit | undefined)[] {
  const taken: Match[] = [];
  return matches.map((match, index): Limit | undefined => {
    const key = unsupportedKey(match, keys);
    const cause = keys.length > 0 ? `matches only by ${keys.join(' and ')}` : 'splits only by weight';
    const limit: Limit | undefined = key
      ? [`.${key}`, cause]
      : rules.reduce<Limit | undefined>((found, rule) => found ?? rule.limit(match, taken), undefined);
    if (!limit) taken.push(match);
    return limit && [`matches[${index}]${limit[0]}`, limit[1]];
  });
}

/** The step without the mirror or the matches that the provider cannot express. Widening one would expose the canary further. */
export function expressible(capabilities: Capabilities, traffic: Traffic): Traffic {
  if (traffic.mirror && !capabilities.mirrors) return { weight: 0 };
  if (!traffic.matches) return traffic;
  const limits = matchLimits(capabilities, traffic.matches);
  const matches = traffic.matches.filter((_, index) => !limits[index]);
  return matches.length > 0 ? { ...traffic, matches } : { weight: 0 };
}

export function headerChangeLimit(capabilities: Capabilities, traffic: Traffic): Limit | undefined {
  const key = unsupportedKey(expressible(capabilities, traffic).requestHeaderModifier, capabilities.headerChanges);
  return key ? [`requestHeaderModifier.${key}`, `cannot ${key} a header for the canary alone`] : undefined;
}
