import { nonEmpty, omitWhere, sameJson } from '../../objects/json.js';
import { OWN_COOKIE_RULE, cookieRules } from '../rules/cookie-rules.js';
import type { AddMatches, Mirror, Sticky } from '../rules/dialect.js';
import { hasStickyId } from '../sticky.js';
import { sideOf, type Destination, type Headers, type Rule } from './istio-rules.js';

const SET_COOKIE = 'set-cookie';

function withCookie<T extends { headers?: Headers }>(holder: T, cookie: string): T {
  const response = { ...holder.headers?.response, add: { ...holder.headers?.response?.add, [SET_COOKIE]: cookie } };
  return { ...holder, headers: { ...holder.headers, response } };
}

function unlessEmpty<T extends object>(value: T): T | undefined {
  return sameJson(value, {}) ? undefined : value;
}

function withoutCookie<T extends { headers?: Headers }>(holder: T): T {
  const { response, ...headers } = holder.headers ?? {};
  if (!hasStickyId(response?.add?.[SET_COOKIE])) return holder;
  const add = unlessEmpty(omitWhere(response?.add, (name) => name === SET_COOKIE));
  return { ...holder, headers: unlessEmpty({ ...headers, response: unlessEmpty({ ...response, add }) }) };
}

function usesCookies(rule: Rule): boolean {
  const changed = [rule, ...(rule.route ?? [])].flatMap(
    ({ headers: { response: { set, add, remove = [] } = {} } = {} }) => [...Object.keys({ ...set, ...add }), ...remove],
  );
  return (
    changed.some((name) => name.toLowerCase() === SET_COOKIE) ||
    (rule.match ?? []).some(({ headers }) => headers?.cookie)
  );
}

export function istioSticky(addMatches: AddMatches<Rule>): Sticky<Rule> {
  return cookieRules<Rule>({
    setOnRule: withCookie,
    setOnCanary: (rule, cookie, sides) => ({
      ...rule,
      route: rule.route?.map((each) => (sideOf(each, sides) === 'canary' ? withCookie(each, cookie) : each)),
    }),
    without: (rules, sides) =>
      rules.flatMap((rule) => {
        if (!rule.route?.some((each) => sideOf(each, sides))) return rule;
        if (rule.match?.some(({ headers }) => hasStickyId(headers?.cookie?.regex))) return [];
        return { ...withoutCookie(rule), route: rule.route.map(withoutCookie) };
      }),
    addMatches,
    unfit: (feeding) => (feeding.some(usesCookies) ? OWN_COOKIE_RULE : undefined),
  });
}

export const ISTIO_MIRROR: Mirror<Rule, Destination> = {
  add: (rule, { destination }, value) => ({
    ...rule,
    mirrors: [...(rule.mirrors ?? []), { destination, percentage: { value } }],
  }),
  without(rule, sides) {
    const theirs = rule.mirrors?.filter((each) => sideOf(each, sides) !== 'canary') ?? [];
    const feeds = rule.route?.some((each) => sideOf(each, sides) === 'stable');
    return feeds && theirs.length < (rule.mirrors?.length ?? 0) ? { ...rule, mirrors: nonEmpty(theirs) } : rule;
  },
  unfit: (rules) =>
    rules.some(({ mirror }) => mirror)
      ? 'has a rule with mirror, beside which Istio takes no other. Write it as an entry of mirrors'
      : undefined,
};
