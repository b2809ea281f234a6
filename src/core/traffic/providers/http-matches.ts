import type { Match } from '../../api/spec.js';
import { sameJson } from '../../objects/json.js';
import type { HttpMatch, HttpRule, ValueMatch } from '../../objects/kinds.js';
import type { AddMatches } from '../rules/dialect.js';
import { replacesPrefix, withLongerPrefix } from './prefix-rewrites.js';

interface Path {
  type: string;
  value: string;
}

export function pathOf({ path }: HttpMatch): Path {
  return { type: path?.type ?? 'PathPrefix', value: path?.value ?? '/' };
}

export function matchesOf({ matches = [] }: HttpRule): HttpMatch[] {
  return matches.length > 0 ? matches : [{ path: pathOf({}) }];
}

/** Whether every path that `inner` takes is known to be taken by `outer`. */
function covers(outer: Path, inner: Path): boolean {
  if (outer.type !== 'PathPrefix') return sameJson(outer, inner);
  const prefix = outer.value.replace(/\/?$/, '/');
  return prefix === '/' || (inner.type !== 'RegularExpression' && `${inner.value}/`.startsWith(prefix));
}

/** Both lists at once, or null where they set one name differently: a match can hold only one condition for a name. */
export function bothConditions(
  own: ValueMatch[] = [],
  added: ValueMatch[] = [],
  normalise: (name: string) => string,
): ValueMatch[] | undefined | null {
  const all = [...own];
  for (const condition of added) {
    const twin = own.find(({ name }) => normalise(name) === normalise(condition.name));
    if (!twin) all.push(condition);
    else if (twin.value !== condition.value || (twin.type ?? 'Exact') !== condition.type) return null;
  }
  return all.length > 0 ? all : undefined;
}

/** Whether a longer path of the user's, with no further condition, already takes all of `path` away from `own`. */
function takenByLongerPath(path: Path, own: Path, rules: HttpRule[]): boolean {
  return rules.flatMap(matchesOf).some((match) => {
    const unconditional = !match.method && !match.headers?.length && !match.queryParams?.length;
    return unconditional && covers(pathOf(match), path) && !covers(pathOf(match), own);
  });
}

/** The requests that meet both the user's match and the step's. Never more than either. */
function intersect(own: HttpMatch, step: Match, rules: HttpRule[]): HttpMatch[] {
  const ownPath = pathOf(own);
  const path = !step.path || covers(step.path, ownPath) ? ownPath : step.path;
  if (path !== ownPath && (!covers(ownPath, path) || takenByLongerPath(path, ownPath, rules))) return [];
  const headers = bothConditions(own.headers, step.headers, (name) => name.toLowerCase());
  const queryParams = bothConditions(own.queryParams, step.queryParams, (name) => name);
  return headers === null || queryParams === null ? [] : [{ ...own, path, headers, queryParams }];
}

/** A rule that replaces its prefix must have one match, of a prefix. */
export function unfitForPath(rule: HttpRule, { path }: Match): string | undefined {
  if (!path || path.type === 'PathPrefix' || !replacesPrefix(rule)) return undefined;
  const own = pathOf(rule.matches?.[0] ?? {});
  if (path.type === 'Exact' && !covers(own, path)) return undefined;
  return `rewrites the prefix ${own.value} with ReplacePrefixMatch, which cannot be kept for a step's ${path.type} path. Match that step by PathPrefix, a header or a query parameter`;
}

function copiesOf(canary: HttpRule, matches: HttpMatch[]): HttpRule[] {
  const copy = { ...canary, name: undefined };
  if (!replacesPrefix(canary)) return matches.length > 0 ? [{ ...copy, matches }] : [];
  const { value: prefix } = pathOf(canary.matches?.[0] ?? {});
  return matches.map((match) => withLongerPrefix({ ...copy, matches: [match] }, prefix, pathOf(match).value));
}

/** Adds a canary copy of each rule that feeds the stable Service, narrowed to the step's matches. */
export const addMatchRules: AddMatches<HttpRule> = (rules, canaryOf, step) => {
  const inPlace: HttpRule[] = [];
  const last: HttpRule[] = [];
  for (const rule of rules) {
    const canary = canaryOf(rule);
    const matches = matchesOf(rule).flatMap((own) => step.flatMap((match) => intersect(own, match, rules)));
    // The first rule wins a tie. Ours goes last, so that the user's win theirs, unless it ties with its own original.
    const ties = matches.some((match) => matchesOf(rule).some((own) => sameJson(own, match)));
    if (canary) (ties ? inPlace : last).push(...copiesOf(canary, matches));
    inPlace.push(rule);
  }
  return [...inPlace, ...last];
};
