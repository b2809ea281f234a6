import type { Match } from '../../api/spec.js';
import { digest, omit, sameJson } from '../../objects/json.js';
import type { ValueMatch } from '../../objects/kinds.js';
import type { Labels } from '../../objects/object.js';
import type { ProviderKind, SideNames } from '../provider.js';
import { sideNamed, type Dialect, type Side } from '../rules/dialect.js';
import { noStatus } from '../rules/evidence.js';
import { RuleProvider } from '../rules/rule-provider.js';

interface StringMatch {
  exact?: string;
  prefix?: string;
  regex?: string;
}

interface RequestMatch {
  uri?: StringMatch;
  headers?: Record<string, StringMatch>;
  queryParams?: Record<string, StringMatch>;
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
function bothConditions(
  own: Record<string, StringMatch> | undefined,
  added: ValueMatch[] = [],
): Record<string, StringMatch> | undefined | null {
  const entries = added.map(({ name, value, type }): [string, StringMatch] => [
    name,
    type === 'Exact' ? { exact: value } : { regex: value },
  ]);
  if (entries.some(([name, text]) => own?.[name] && !sameJson(own[name], text))) return null;
  return entries.length > 0 ? { ...own, ...Object.fromEntries(entries) } : own;
}

function intersect(own: RequestMatch, step: Match): RequestMatch[] {
  const headers = bothConditions(
    own.headers,
    step.headers?.map((each) => ({ ...each, name: each.name.toLowerCase() })),
  );
  const queryParams = bothConditions(own.queryParams, step.queryParams);
  if (headers === null || queryParams === null) return [];
  return stepUris(step).flatMap((uri) => {
    if (covers(uri, own.uri)) return [{ ...own, uri: own.uri ?? uri, headers, queryParams }];
    return covers(own.uri, uri) ? [{ ...own, uri, headers, queryParams }] : [];
  });
}

const DIALECT: Dialect<Rule, Destination> = {
  paths: () => ['http', 'tcp', 'tls'].map((protocol) => ['spec', protocol]),
  ruleId: ({ name, match = [] }) => name ?? digest(match, 10),
  backends: ({ route = [] }) => route,
  withBackends: (rule, route) => ({ ...rule, route }),
  backendId: ({ destination: { host, subset = '', port } }) => `${host}/${subset}:${port?.number ?? ''}`,
  sideOf,
  onSide: (backend, sides, side) => {
    const { destination } = backend;
    return {
      ...backend,
      destination: { ...destination, host: destination.host.replace(/^[^.]+/, sides[side]), subset: sides.subset },
    };
  },
  weightOf: ({ weight = 0 }, all) => (all.length === 1 ? Math.max(weight, 1) : weight),
  maxWeight: 1_000_000,
  modifyHeaders: (backend, { set = [], add = [], remove = [] }) => {
    const own = backend.headers?.request;
    const merged = (earlier: Labels | undefined, list: { name: string; value: string }[]): Labels => ({
      ...omit(earlier, ...remove),
      ...Object.fromEntries(list.map(({ name, value }) => [name, value])),
    });
    const request = {
      set: merged(own?.set, set),
      add: merged(own?.add, add),
      remove: [...(own?.remove ?? []), ...remove],
    };
    return { ...backend, headers: { ...backend.headers, request } };
  },
  // The first rule that matches wins, so each copy goes right before its original.
  addMatches: (rules, canaryOf, step) =>
    rules.flatMap((rule) => {
      const match = (rule.match?.length ? rule.match : [{}]).flatMap((own) =>
        step.flatMap((each) => intersect(own, each)),
      );
      const canary = canaryOf(rule);
      return canary && match.length > 0
        ? [{ ...canary, name: rule.name && `${rule.name}-canary`, match }, rule]
        : [rule];
    }),
  unfit: (rules, sides) => {
    if (sides.canary !== sides.stable) return undefined;
    if (!sides.subset) return 'needs its DestinationRule in customNetworkRefs, since there is no canary Service';
    const open = rules
      .flatMap(({ route = [] }) => route)
      .some((each) => sideOf(each, sides) === 'stable' && !each.destination.subset);
    return open ? `has a destination for ${sides.stable} with no subset, which would take in the new pods` : undefined;
  },
  evidence: () => noStatus('Istio'),
};

export const VIRTUAL_SERVICE: ProviderKind = {
  title: 'a VirtualService',
  sharesService: true,
  limit: () => undefined,
  open: (input) => new RuleProvider(DIALECT, input),
};
