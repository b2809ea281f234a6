import { nonEmpty, sameJson } from '../../objects/json.js';
import type { HttpFilter, HttpMatch, HttpRule } from '../../objects/kinds.js';
import { OWN_COOKIE_RULE, type CookieSpelling } from '../rules/cookie-rules.js';
import { hasStickyId } from '../sticky.js';
import { addMatchRules, matchesOf, pathOf } from './http-matches.js';
import { sideOfBackend } from './gateway-backends.js';

const MODIFIER = 'ResponseHeaderModifier';

interface Filtered {
  filters?: HttpFilter[];
}

/** A list may hold one such filter. `set` would drop the application's own cookies. */
function withCookie<T extends Filtered>(holder: T, value: string): T {
  const { filters = [] } = holder;
  const all = filters.some(({ type }) => type === MODIFIER) ? filters : [...filters, { type: MODIFIER }];
  const extend = ({ responseHeaderModifier: own, ...filter }: HttpFilter): HttpFilter => ({
    ...filter,
    responseHeaderModifier: { ...own, add: [...(own?.add ?? []), { name: 'Set-Cookie', value }] },
  });
  return { ...holder, filters: all.map((filter) => (filter.type === MODIFIER ? extend(filter) : filter)) };
}

function withoutCookie<T extends Filtered>(holder: T): T {
  const isOurs = ({ value }: { value: string }): boolean => hasStickyId(value);
  if (!holder.filters?.some((filter) => filter.responseHeaderModifier?.add?.some(isOurs))) return holder;
  const filters = holder.filters.flatMap((filter) => {
    const { add, ...rest } = filter.responseHeaderModifier ?? {};
    if (!add?.some(isOurs)) return filter;
    const own = { ...rest, add: nonEmpty(add.filter((each) => !isOurs(each))) };
    return sameJson(own, {}) ? [] : { ...filter, responseHeaderModifier: own };
  });
  return { ...holder, filters: nonEmpty(filters) };
}

function usesCookies(rule: HttpRule): boolean {
  const changed = [rule, ...(rule.backendRefs ?? [])]
    .flatMap(({ filters = [] }) => filters)
    .flatMap(({ responseHeaderModifier: { set = [], add = [], remove = [] } = {} }) => [
      ...[...set, ...add].map(({ name }) => name),
      ...remove,
    ]);
  const matched = matchesOf(rule).flatMap(({ headers = [] }) => headers.map(({ name }) => name));
  return changed.some((name) => /^set-cookie$/i.test(name)) || matched.some((name) => /^cookie$/i.test(name));
}

/** Whether `other` now takes requests that fit both, and would lose them to a later copy of `own` with one more header. */
function isOutranked(other: HttpMatch, own: HttpMatch, comesFirst: boolean): boolean {
  if (!sameJson(pathOf(other), pathOf(own)) || other.method !== own.method) return false;
  const more = (key: 'headers' | 'queryParams'): number => (other[key]?.length ?? 0) - (own[key]?.length ?? 0);
  const excluded = (['headers', 'queryParams'] as const).some((key) =>
    other[key]?.some((a) =>
      own[key]?.some((b) => a.name === b.name && a.value !== b.value && a.type === 'Exact' && b.type === 'Exact'),
    ),
  );
  if (excluded) return false;
  if (more('headers') === 1) return more('queryParams') < 0;
  return more('headers') === 0 && (more('queryParams') > 0 || (more('queryParams') === 0 && comesFirst));
}

function unfit(feeding: HttpRule[], all: HttpRule[]): string | undefined {
  if (feeding.some(usesCookies)) return OWN_COOKIE_RULE;
  const loses = (other: HttpRule, index: number): boolean =>
    !feeding.includes(other) &&
    feeding.some((own) =>
      matchesOf(other).some((a) => matchesOf(own).some((b) => isOutranked(a, b, index < all.indexOf(own)))),
    );
  const index = all.findIndex(loses);
  return index < 0
    ? undefined
    : `would lose the requests of rules[${index}] to a rule for the cookies of sticky, since headers outrank its conditions. Give it a path of its own, or match it by a header`;
}

export const GATEWAY_COOKIES: CookieSpelling<HttpRule> = {
  setOnRule: withCookie,
  // Traefik shares a backend's filters among all rules with that Service, so the canary's are the same in each.
  setOnCanary: (rule, cookie, sides) => ({
    ...rule,
    backendRefs: rule.backendRefs?.map((each) =>
      sideOfBackend(each, sides) === 'canary' ? withCookie(each, cookie) : each,
    ),
  }),
  without: (rules, sides) =>
    rules.flatMap((rule) => {
      if (!rule.backendRefs?.some((each) => sideOfBackend(each, sides))) return rule;
      if (rule.matches?.some(({ headers }) => headers?.some(({ value }) => hasStickyId(value)))) return [];
      return { ...withoutCookie(rule), backendRefs: rule.backendRefs.map(withoutCookie) };
    }),
  addMatches: addMatchRules,
  unfit,
};
