import { isDeepStrictEqual } from 'node:util';
import { INGRESSES } from '../../../../src/core/objects/kinds.js';
import { proxyRules } from '../../../../src/simulator/routes.js';

// Which requests a rule takes, in each provider. A rule is read as a list of matches in the form of a step's: a request
// needs to fit only one match, and to fit it must meet all of that match's conditions.

const EVERY_REQUEST = [{}];
const orEveryRequest = (matches) => (matches?.length ? matches : EVERY_REQUEST);

/** A comparison that is neither exact nor a regular expression gets no value, and so fits no step's. */
const comparison = (name, { exact, regex }) =>
  regex === undefined ? { name, value: exact } : { name, value: regex, type: 'RegularExpression' };

function istioPath({ exact, prefix, regex }) {
  if (exact !== undefined) return { type: 'Exact', value: exact };
  if (regex !== undefined) return { type: 'RegularExpression', value: regex };
  // Istio compares characters, not path elements: the prefix /a also takes /ab.
  return { type: 'PathPrefix', value: prefix.slice(0, prefix.lastIndexOf('/') + 1) };
}

function istioMatch({ uri, headers = {}, queryParams = {} }) {
  const all = (byName) => Object.entries(byName).map(([name, each]) => comparison(name, each));
  return { path: uri && istioPath(uri), headers: all(headers), queryParams: all(queryParams) };
}

function contourMatch({ conditions = [] }) {
  const all = (key) => conditions.flatMap((each) => (each[key] ? comparison(each[key].name, each[key]) : []));
  return { headers: all('header'), queryParams: all('queryParameter') };
}

function apisixMatch({ match: { exprs = [] } = {} }) {
  const all = (scope) =>
    exprs
      .filter(({ subject }) => subject.scope === scope)
      .map(({ subject, op, value }) =>
        comparison(subject.name, { [{ Equal: 'exact', RegexMatch: 'regex' }[op]]: value }),
      );
  return { headers: all('Header'), queryParams: all('Query') };
}

/** A canary Ingress takes a request that meets any one of its header, cookie and query conditions. */
function canaryIngressMatches({ metadata: { annotations = {} } }) {
  const setting = (name) => Object.entries(annotations).find(([key]) => key.endsWith(`/canary-by-${name}`))?.[1];
  const by = (what) =>
    comparison(setting(what), { exact: setting(`${what}-value`) ?? 'always', regex: setting(`${what}-pattern`) });
  return [
    setting('header') && { headers: [by('header')] },
    setting('cookie') && { headers: [{ name: 'canary-by-cookie', value: setting('cookie') }] },
    setting('query') && { queryParams: [by('query')] },
  ].filter(Boolean);
}

const gatewayMatches = ({ spec }, index) => orEveryRequest(spec.rules[index].matches);

/** For each kind of route, the matches of the rule at an index. */
const READERS = {
  HTTPRoute: gatewayMatches,
  GRPCRoute: gatewayMatches,
  TCPRoute: () => EVERY_REQUEST,
  TLSRoute: () => EVERY_REQUEST,
  VirtualService: ({ spec }, index) => orEveryRequest(spec.http[index].match).map(istioMatch),
  HTTPProxy: ({ spec }, index) => [contourMatch(spec.routes[index])],
  ApisixRoute: ({ spec }, index) => [apisixMatch(spec.http[index])],
  TraefikService: () => EVERY_REQUEST,
  Route: () => EVERY_REQUEST,
};

/** The matches of every rule of the route that sends its requests where `rule` does. */
export function matchesOf(rule, view) {
  const { route, targets, conditional } = rule;
  if (route.kind === INGRESSES.kind) {
    const leadsToCanary = ({ spec }) => JSON.stringify(spec).includes(`"${targets[1].service}"`);
    return conditional ? view.list(INGRESSES).filter(leadsToCanary).flatMap(canaryIngressMatches) : EVERY_REQUEST;
  }
  return proxyRules(view)
    .filter((each) => each.route === route)
    .flatMap((each, index) => (isDeepStrictEqual(each.targets, targets) ? READERS[route.kind](route, index) : []));
}

function valueFits({ type = 'Exact', value }, allowed) {
  if (type === (allowed.type ?? 'Exact')) return value === allowed.value;
  return type === 'Exact' && value !== undefined && new RegExp(`^(?:${allowed.value})$`).test(value);
}

function pathFits({ type = 'PathPrefix', value = '/' } = {}, allowed) {
  if ((allowed.type ?? 'PathPrefix') !== 'PathPrefix') return valueFits({ type, value }, allowed);
  const prefix = (allowed.value ?? '/').replace(/\/?$/, '/');
  return prefix === '/' || (type !== 'RegularExpression' && `${value}/`.startsWith(prefix));
}

/** Whether every request that fits `match` also fits `allowed`. */
export function isWithin(match, allowed) {
  const meets = (key, fold) =>
    (allowed[key] ?? []).every((wanted) =>
      match[key]?.some((each) => fold(each.name) === fold(wanted.name) && valueFits(each, wanted)),
    );
  return (
    pathFits(match.path, allowed.path ?? {}) &&
    meets('headers', (name) => name.toLowerCase()) &&
    meets('queryParams', (name) => name)
  );
}
