import type { Match } from '../../api/spec.js';
import { digest, omit, sameJson } from '../../objects/json.js';
import type { ValueMatch } from '../../objects/kinds.js';
import type { Labels } from '../../objects/object.js';
import type { SideNames } from '../provider.js';
import { sideNamed, type Side } from '../rules/dialect.js';
import { noStatus } from '../rules/evidence.js';
import { ruleProvider } from '../rules/rule-provider.js';

interface StringMatch {
  exact?: string;
  prefix?: string;
  regex?: string;
}

type Conditions = Record<string, StringMatch>;

interface RequestMatch {
  uri?: StringMatch;
  headers?: Conditions;
  queryParams?: Conditions;
}

interface Destination {
  destination: { host: string; subset?: string; port?: { number?: number } };
  weight?: number;
  headers?: { request?: { set?: Labels; add?: Labels; remove?: string[] } };
}

interface Rule {
  name?: string;
  match?: RequestMatch[];
  route?: Destination[];
}

function sideOf({ destination: { host, subset } }: Destination, sides: SideNames): Side | undefined {
  const [name, namespace = sides.namespace, zone = 'svc'] = host.split('.');
  if (namespace !== sides.namespace || zone !== 'svc') return undefined;
  return name === sides.stable && subset && subset === sides.subset ? 'canary' : sideNamed(name, sides);
}

/** Istio's prefix is one of characters, and a step's is one of path segments. */
function stepUris({ path }: Match): (StringMatch | undefined)[] {
  if (!path || (path.type === 'PathPrefix' && path.value === '/')) return [undefined];
  if (path.type !== 'PathPrefix') return [path.type === 'Exact' ? { exact: path.value } : { regex: path.value }];
  const bare = path.value.replace(/\/$/, '');
  return [{ exact: bare }, { prefix: `${bare}/` }];
}

function covers(outer: StringMatch | undefined, inner: StringMatch | undefined): boolean {
  if (!outer || outer.prefix === '/' || sameJson(outer, inner)) return true;
  return outer.prefix !== undefined && (inner?.exact ?? inner?.prefix ?? '').startsWith(outer.prefix);
}

/** Null where both name one key differently: a match can hold only one condition for it. */
function bothConditions(own: Conditions | undefined, added: ValueMatch[] = []): Conditions | undefined | null {
  const entries = added.map(
    ({ name, value, type }) => [name, type === 'Exact' ? { exact: value } : { regex: value }] as const,
  );
  if (entries.some(([name, text]) => own?.[name] && !sameJson(own[name], text))) return null;
  return entries.length > 0 ? { ...own, ...Object.fromEntries(entries) } : own;
}

function intersect(own: RequestMatch, step: Match): RequestMatch[] {
  const lowered = step.headers?.map((each) => ({ ...each, name: each.name.toLowerCase() }));
  const headers = bothConditions(own.headers, lowered);
  const queryParams = bothConditions(own.queryParams, step.queryParams);
  if (headers === null || queryParams === null) return [];
  return stepUris(step).flatMap((uri) => {
    if (covers(uri, own.uri)) return [{ ...own, uri: own.uri ?? uri, headers, queryParams }];
    return covers(own.uri, uri) ? [{ ...own, uri, headers, queryParams }] : [];
  });
}

export const VIRTUAL_SERVICE = ruleProvider<Rule, Destination>({
  title: 'a VirtualService',
  sharesService: true,
  paths: () => ['http', 'tcp', 'tls'].map((protocol) => ['spec', protocol]),
  ruleId: ({ name, match = [] }) => name ?? digest(match, 10),
  backends: ({ route = [] }) => route,
  withBackends: (rule, route) => ({ ...rule, route }),
  backendId: ({ destination: { host, subset = '', port } }) => `${host}/${subset}:${port?.number ?? ''}`,
  sideOf,
  onSide: (backend, sides, side) => {
    const host = backend.destination.host.replace(/^[^.]+/, sides[side]);
    return { ...backend, destination: { ...backend.destination, host, subset: sides.subset } };
  },
  weightOf: ({ weight = 0 }, all) => (all.length === 1 ? Math.max(weight, 1) : weight),
  maxWeight: 1_000_000,
  modifyHeaders: (backend, { set = [], add = [], remove = [] }) => {
    const own = backend.headers?.request;
    const merged = (earlier: Labels | undefined, list: { name: string; value: string }[]): Labels => ({
      ...omit(earlier, ...remove),
      ...Object.fromEntries(list.map(({ name, value }) => [name, value])),
    });
    const removed = [...(own?.remove ?? []), ...remove];
    const request = { set: merged(own?.set, set), add: merged(own?.add, add), remove: removed };
    return { ...backend, headers: { ...backend.headers, request } };
  },
  // The first rule that matches wins, so each copy goes right before its original.
  addMatches: (rules, canaryOf, step) =>
    rules.flatMap((rule) => {
      const own = rule.match?.length ? rule.match : [{}];
      const match = own.flatMap((theirs) => step.flatMap((ours) => intersect(theirs, ours)));
      const canary = canaryOf(rule);
      if (!canary || match.length === 0) return [rule];
      return [{ ...canary, name: rule.name && `${rule.name}-canary`, match }, rule];
    }),
  unfit: (rules, sides) => {
    if (sides.canary !== sides.stable) return undefined;
    if (!sides.subset) return 'needs its DestinationRule in customNetworkRefs, since there is no canary Service';
    const destinations = rules.flatMap(({ route = [] }) => route);
    const open = destinations.some((each) => sideOf(each, sides) === 'stable' && !each.destination.subset);
    return open ? `has a destination for ${sides.stable} with no subset, which would take in the new pods` : undefined;
  },
  evidence: () => noStatus('Istio'),
});
