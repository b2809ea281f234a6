import { percent, stepsOf, type Rollout } from '../../api/rollout.js';
import type { Match } from '../../api/spec.js';
import type { SideNames } from '../provider.js';
import type { Stickiness } from '../sticky.js';
import type { AddMatches, Sticky } from './dialect.js';

// Stickiness for a proxy that has none, out of rules that match the Cookie header and responses that set cookies.
// `NAME` says that a browser has reached the canary, and `NAME-20` that it has had its draw at a weight of 20.

/** How many lower weights get a rule of their own. */
const MAX_EARLIER = 4;

/** How one kind of route sets and matches cookies. */
export interface CookieSpelling<Rule> extends Pick<Sticky<Rule>, 'without' | 'unfit'> {
  /** Sets a cookie in every response of the rule. */
  setOnRule(rule: Rule, cookie: string): Rule;
  /** Sets one in the responses of its canary backends. */
  setOnCanary(rule: Rule, cookie: string, sides: SideNames): Rule;
  addMatches: AddMatches<Rule>;
  exceeded?(rules: Rule[]): string | undefined;
}

function twoDigits(weight: number): string {
  return String(weight).padStart(2, '0');
}

/** A pattern for the two-digit weights from this one up. */
function atLeast(weight: number): string {
  const [tens, units] = [Math.floor(weight / 10), weight % 10];
  return `(${tens}[${units}-9]${tens < 9 ? `|[${tens + 1}-9][0-9]` : ''})`;
}

/** Some proxies search for a pattern and others hold the whole header to it, so this one does both. */
function havingCookie(suffix: string, { cookie, id }: Stickiness): Match {
  return {
    headers: [{ name: 'Cookie', type: 'RegularExpression', value: `^(.*; *)?${cookie}${suffix}=${id}(;.*)?$` }],
  };
}

function setCookie(suffix: string, { cookie, id, maxAgeSeconds }: Stickiness): string {
  return `${cookie}${suffix}=${id}; Max-Age=${maxAgeSeconds}; Path=/; HttpOnly; SameSite=Lax`;
}

/** The steps' weights below this one, highest first. */
function earlierWeights(rollout: Rollout, weight: number): number[] {
  const weights = stepsOf(rollout).map(({ traffic }) => percent(traffic) ?? 0);
  return [...new Set(weights.filter((each) => each > 0 && each < weight))].sort((a, b) => b - a).slice(0, MAX_EARLIER);
}

export function cookieRules<Rule>(spelling: CookieSpelling<Rule>): Sticky<Rule> {
  const add: Sticky<Rule>['add'] = (authored, { stickiness, weight, feeds, withWeight, input }) => {
    const drawing = (rule: Rule, share: number): Rule =>
      spelling.setOnRule(
        spelling.setOnCanary(withWeight(rule, share), setCookie('', stickiness), input.sides),
        setCookie(`-${twoDigits(weight)}`, stickiness),
      );
    const originals = new Map(authored.map((rule) => [feeds(rule) ? drawing(rule, weight) : rule, rule]));
    const withCopies = (rules: Rule[], [suffix, share]: [string, number]): Rule[] => {
      const copyOf = (rule: Rule): Rule | undefined => {
        const original = originals.get(rule);
        return original && feeds(original) ? drawing(original, share) : undefined;
      };
      return spelling.addMatches(rules, copyOf, [havingCookie(suffix, stickiness)]);
    };
    // A browser that stayed at a lower weight is drawn once more, at the odds that bring the share up to this one.
    const rulesFor = (earlier: number[]): Rule[] => {
      const redrawn = earlier.map((lower, index): [string, number] => [
        `-${atLeast(index === earlier.length - 1 ? 0 : lower)}`,
        Math.floor((100 * (weight - lower)) / (100 - lower)),
      ]);
      const groups: [string, number][] = [['', 100], [`-${atLeast(weight)}`, 0], ...redrawn];
      const rules = groups.reduce(withCopies, [...originals.keys()]);
      // With fewer rules, the browsers that were last seen longest ago are drawn at lower odds.
      return earlier.length > 1 && spelling.exceeded?.(rules) ? rulesFor(earlier.slice(0, -1)) : rules;
    };
    return rulesFor(earlierWeights(input.rollout, weight));
  };
  return { add, without: spelling.without, unfit: spelling.unfit, copies: 2 + MAX_EARLIER };
}

export const OWN_COOKIE_RULE =
  'has a rule that matches the Cookie header or changes Set-Cookie, and has no room there for the cookies of sticky. Remove one or the other';
