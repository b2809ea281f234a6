import type { Match } from '../../api/spec.js';
import { digest, omit, sameJson } from '../../objects/json.js';
import type { ValueMatch } from '../../objects/kinds.js';
import type { KubeObject, Labels } from '../../objects/object.js';
import { EVERY_STEP, type MatchRule } from '../capabilities.js';
import type { ProviderInput, SideNames } from '../provider.js';
import type { AddMatches } from '../rules/dialect.js';
import { noStatus } from '../rules/evidence.js';
import { ruleProvider } from '../rules/rule-provider.js';
import { ISTIO_MIRROR, istioSticky } from './istio-additions.js';
import {
  sideOf,
  type Conditions,
  type Destination,
  type RequestMatch,
  type Rule,
  type StringMatch,
} from './istio-rules.js';

const PROTOCOLS = ['http', 'tcp', 'tls'] as const;

interface VirtualService extends KubeObject {
  spec?: Partial<Record<(typeof PROTOCOLS)[number], Rule[]>>;
}

/** Istio ignores these among a match's headers, and would send the canary every request. */
const NOT_HEADERS = ['uri', 'scheme', 'method', 'authority'];

const HEADER_NAMES: MatchRule = {
  accepts: `No header named ${NOT_HEADERS.map((name) => `\`${name}\``).join(', ')}`,
  limit: ({ headers = [] }) => {
    const index = headers.findIndex(({ name }) => NOT_HEADERS.includes(name.toLowerCase()));
    return index < 0 ? undefined : [`.headers[${index}].name`, 'ignores a header of this name'];
  },
};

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

/** `rewrite.uri` replaces the prefix that matched. With no path, that is "/". */
function rewrittenPrefix({ rewrite }: Rule, { uri = { prefix: '/' } }: RequestMatch): string | undefined {
  return rewrite?.uri === undefined ? undefined : uri.prefix;
}

/** One copy of the rule for each rewrite that the narrowed paths need, so that the canary gets the same paths. */
function copiesOf(canary: Rule, step: Match[]): Rule[] {
  const bySuffix = new Map<string, RequestMatch[]>();
  for (const own of canary.match?.length ? canary.match : [{}]) {
    const prefix = rewrittenPrefix(canary, own);
    for (const match of step.flatMap((ours) => intersect(own, ours))) {
      const suffix = prefix === undefined ? '' : (match.uri?.exact ?? match.uri?.prefix ?? '').slice(prefix.length);
      bySuffix
        .set(suffix, bySuffix.get(suffix) ?? [])
        .get(suffix)
        ?.push(match);
    }
  }
  return [...bySuffix].map(([suffix, match], index) => ({
    ...canary,
    name: canary.name && `${canary.name}-canary${index > 0 ? `-${index + 1}` : ''}`,
    match,
    rewrite: suffix ? { ...canary.rewrite, uri: `${canary.rewrite?.uri ?? ''}${suffix}` } : canary.rewrite,
  }));
}

/** The first rule that matches wins, so each copy goes right before its original. */
const addMatches: AddMatches<Rule> = (rules, canaryOf, step) =>
  rules.flatMap((rule) => {
    const canary = canaryOf(rule);
    return [...(canary ? copiesOf(canary, step) : []), rule];
  });

function unnamed(rule: Rule | undefined): Rule | undefined {
  return rule && { ...rule, name: undefined };
}

function unfitFor(rule: Rule, { path }: Match): string | undefined {
  if (path?.type !== 'RegularExpression') return undefined;
  const prefix = (rule.match?.length ? rule.match : [{}]).map((own) => rewrittenPrefix(rule, own)).find(Boolean);
  return (
    prefix &&
    `rewrites the prefix ${prefix}, which cannot be kept for a step's RegularExpression path. Match that step by PathPrefix, a header or a query parameter`
  );
}

function stableSubsets(rules: Rule[], sides: SideNames): (string | undefined)[] {
  const destinations = rules.flatMap(({ route = [] }) => route).filter((each) => sideOf(each, sides) === 'stable');
  return destinations.map(({ destination }) => destination.subset);
}

/** The subset of each destination that a VirtualService has on the stable side. */
export function subsetsNamedBy({ spec = {} }: VirtualService, sides: SideNames): (string | undefined)[] {
  return stableSubsets(
    PROTOCOLS.flatMap((protocol) => spec[protocol] ?? []),
    sides,
  );
}

function unfit(rules: Rule[], { rollout, sides }: ProviderInput): string | undefined {
  if (sides.canary !== sides.stable) return undefined;
  if (!sides.subset) return 'needs its DestinationRule in customNetworkRefs, since there is no canary Service';
  // A TrafficRouting pins nothing: it adds a way to the new pods, and leaves the other requests as they were.
  if (rollout.standsFor || stableSubsets(rules, sides).every(Boolean)) return undefined;
  return `has a destination for ${sides.stable} with no subset, which would take in the new pods. Name a subset there, or remove disableGenerateCanaryService`;
}

export const VIRTUAL_SERVICE = ruleProvider<Rule, Destination>({
  title: 'a VirtualService',
  capabilities: { ...EVERY_STEP, rules: [HEADER_NAMES], sharesService: true },
  paths: () => PROTOCOLS.map((protocol) => ['spec', protocol]),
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
  addMatches,
  sticky: istioSticky((rules, copyOf, step) => addMatches(rules, (rule) => unnamed(copyOf(rule)), step)),
  mirror: ISTIO_MIRROR,
  unfit,
  unfitFor,
  evidence: () => noStatus('Istio'),
});
