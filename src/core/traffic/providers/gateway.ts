import type { GatewayField } from '../../api/gateway-routes.js';
import { HOLDS, type Evidence } from '../../grace/gated-step.js';
import { digest, nonEmpty } from '../../objects/json.js';
import type { BackendRef, HttpFilter, HttpRoute, HttpRule, ParentRef, ValueMatch } from '../../objects/kinds.js';
import { EVERY_STEP, WEIGHTS_ONLY, type HeaderModifier } from '../capabilities.js';
import type { ProviderKind } from '../provider.js';
import { cookieRules } from '../rules/cookie-rules.js';
import { copiesLast, type Dialect } from '../rules/dialect.js';
import { conditionEvidence } from '../rules/evidence.js';
import { ruleProvider } from '../rules/rule-provider.js';
import { sideOfBackend } from './gateway-backends.js';
import { GATEWAY_COOKIES } from './gateway-cookies.js';
import { GATEWAY_MIRROR } from './gateway-mirror.js';
import { addMatchRules, bothConditions, unfitForPath } from './http-matches.js';

const MODIFIER = 'RequestHeaderModifier';

interface Backend extends BackendRef {
  filters?: (HttpFilter & { requestHeaderModifier?: HeaderModifier })[];
}

function exceeded(rules: HttpRule[]): string | undefined {
  const matches = rules.flatMap((rule) => rule.matches ?? []);
  const conditions = matches.flatMap((match) => [match.headers?.length ?? 0, match.queryParams?.length ?? 0]);
  const limits: [string, number, number[]][] = [
    ['rules', 16, [rules.length]],
    ['matches', 128, [matches.length]],
    ['matches in a rule', 64, rules.map((rule) => rule.matches?.length ?? 0)],
    ['backends in a rule', 16, rules.map((rule) => rule.backendRefs?.length ?? 0)],
    ['filters in a rule', 16, rules.map((rule) => rule.filters?.length ?? 0)],
    ['headers or query parameters in a match', 16, conditions],
  ];
  const broken = limits.find(([, limit, counts]) => Math.max(...counts) > limit);
  return broken && `${Math.max(...broken[2])} ${broken[0]}, and the Gateway API allows ${broken[1]}`;
}

function evidence(route: HttpRoute, generation: number, mustAccept: boolean): Evidence {
  const id = ({ name, namespace = route.metadata.namespace, sectionName, port }: ParentRef): string =>
    [name, namespace, sectionName, port].join('/');
  const parents = (route.spec.parentRefs ?? []).map((parent) => {
    const entries = (route.status?.parents ?? []).filter(({ parentRef }) => id(parentRef) === id(parent));
    // A Gateway has one controller. If it has had another, nobody removes that one's entry.
    const seen = entries.map(({ conditions = [] }) =>
      Math.max(0, ...conditions.map((each) => each.observedGeneration ?? 0)),
    );
    const current = entries.filter((_, index) => seen[index] === 0 || seen[index] === Math.max(...seen));
    const conditions = current.flatMap((entry) => entry.conditions ?? []);
    const good = { ResolvedRefs: 'True', PartiallyInvalid: 'False' };
    const reported = { reporter: `gateway ${parent.name}`, conditions, accepted: ['Accepted'], good };
    return conditionEvidence(route, reported, generation, mustAccept);
  });
  return parents.find(({ kind }) => kind !== 'holds') ?? parents.find((each) => each !== HOLDS) ?? HOLDS;
}

/** A list may hold one such filter, and a filter may name a header once. */
function modifyHeaders(backend: Backend, ours: HeaderModifier): Backend {
  const { filters = [] } = backend;
  const theirs = filters.find(({ type }) => type === MODIFIER)?.requestHeaderModifier ?? {};
  const nameOf = (item: string | ValueMatch): string => (typeof item === 'string' ? item : item.name).toLowerCase();
  const named = new Set([...(ours.set ?? []), ...(ours.add ?? []), ...(ours.remove ?? [])].map(nameOf));
  const merge = <T extends string | ValueMatch>(own: T[] = [], added: T[] = []): T[] | undefined =>
    nonEmpty([...own.filter((item) => !named.has(nameOf(item))), ...added]);
  const requestHeaderModifier = {
    set: merge(theirs.set, ours.set),
    add: merge(theirs.add, ours.add),
    remove: merge(theirs.remove, ours.remove),
  };
  const others = filters.filter(({ type }) => type !== MODIFIER);
  return { ...backend, filters: [...others, { type: MODIFIER, requestHeaderModifier }] };
}

/** What every kind of route has. */
const WEIGHTS: Omit<Dialect<HttpRule, Backend>, 'title'> = {
  capabilities: WEIGHTS_ONLY,
  paths: () => [['spec', 'rules']],
  ruleId: (rule) => rule.name ?? digest(rule.matches ?? [], 10),
  backends: (rule) => rule.backendRefs ?? [],
  withBackends: (rule, backendRefs) => ({ ...rule, backendRefs }),
  backendId: ({ kind = 'Service', namespace = '', name, port = '' }) => `${kind}/${namespace}/${name}:${port}`,
  sideOf: sideOfBackend,
  onSide: (backend, sides, side) => ({ ...backend, name: sides[side] }),
  weightOf: ({ weight = 1 }) => weight,
  maxWeight: 1_000_000,
  exceeded,
  evidence,
};

const HTTP_ROUTE = ruleProvider<HttpRule, Backend>({
  ...WEIGHTS,
  title: 'an HTTPRoute',
  capabilities: EVERY_STEP,
  modifyHeaders,
  addMatches: addMatchRules,
  unfitFor: unfitForPath,
  sticky: cookieRules({ ...GATEWAY_COOKIES, exceeded }),
  mirror: GATEWAY_MIRROR,
});

const GRPC_ROUTE = ruleProvider<HttpRule, Backend>({
  ...WEIGHTS,
  title: 'a GRPCRoute',
  capabilities: { ...EVERY_STEP, matches: ['headers'] },
  modifyHeaders,
  // A match with more headers outranks the one it was copied from, so the copies can go last.
  addMatches: copiesLast((canary, step) => {
    const matches = (canary.matches?.length ? canary.matches : [{}]).flatMap((own) =>
      step.flatMap((match) => {
        const headers = bothConditions(own.headers, match.headers, (name) => name.toLowerCase());
        return headers === null ? [] : [{ ...own, headers }];
      }),
    );
    return matches.length > 0 ? [{ ...canary, name: undefined, matches }] : [];
  }),
});

export const GATEWAY_PROVIDERS: Record<GatewayField, ProviderKind> = {
  httpRouteName: HTTP_ROUTE,
  grpcRouteName: GRPC_ROUTE,
  tcpRouteName: ruleProvider({ ...WEIGHTS, title: 'a TCPRoute' }),
  tlsRouteName: ruleProvider({ ...WEIGHTS, title: 'a TLSRoute' }),
};
