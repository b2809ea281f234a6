import type { Match } from '../../api/spec.js';
import { omitWhere } from '../../objects/json.js';
import type { ValueMatch } from '../../objects/kinds.js';
import type { Labels } from '../../objects/object.js';
import { limitedTo, type Abilities } from '../limits.js';
import type { Limit, ProviderKind, Traffic } from '../provider.js';
import { canaryIngress } from './canary-ingress.js';

const NGINX_PREFIX = 'nginx.ingress.kubernetes.io/';
const ALB_PREFIX = 'alb.ingress.kubernetes.io/';
const MSE_PREFIX = 'mse.ingress.kubernetes.io/';
/** A header of this name stands for the cookie that its value names. */
const COOKIE = 'canary-by-cookie';

interface IngressController {
  title: string;
  prefix: string;
  abilities: Abilities;
  /** The kinds of condition that may be a regular expression. */
  patterns: string[];
  extra?: (copied: Labels, traffic: Traffic) => Labels;
}

function conditionsOf({ headers = [], queryParams = [] }: Match): (ValueMatch & { by: string })[] {
  return [
    ...headers.map((header) => ({ ...header, by: header.name === COOKIE ? 'cookie' : 'header' })),
    ...queryParams.map((parameter) => ({ ...parameter, by: 'query' })),
  ];
}

/** The annotations hold one header, one cookie and one query parameter, and any one of them is enough. */
function conditionLimit({ patterns }: IngressController, matches: Match[] = []): Limit | undefined {
  const used = new Set<string>();
  for (const [index, match] of matches.entries()) {
    const field = `matches[${index}]`;
    const [condition, second] = conditionsOf(match);
    if (!condition || second) return [field, 'takes one condition in a match; it cannot require two at once'];
    if (used.has(condition.by)) return [field, `takes only one match by ${condition.by}`];
    if (condition.type !== 'Exact' && !patterns.includes(condition.by))
      return [field, `cannot match a ${condition.by} by regular expression`];
    used.add(condition.by);
  }
  return undefined;
}

function annotate({ prefix, extra }: IngressController, copied: Labels, traffic: Traffic): Labels {
  const annotations = omitWhere(copied, (key) => key.includes('.ingress.kubernetes.io/canary'));
  annotations[`${prefix}canary`] = 'true';
  if (!traffic.matches) annotations[`${prefix}canary-weight`] = String(traffic.weight ?? 0);
  for (const { by, name, value, type } of (traffic.matches ?? []).flatMap(conditionsOf)) {
    const key = `${by === 'query' ? MSE_PREFIX : prefix}canary-by-${by}`;
    annotations[key] = by === 'cookie' ? value : name;
    if (by !== 'cookie') annotations[`${key}-${type === 'Exact' ? 'value' : 'pattern'}`] = value;
  }
  return { ...annotations, ...extra?.(copied, traffic) };
}

function ingressClass(controller: IngressController): ProviderKind {
  return {
    title: controller.title,
    addsRoute: true,
    limit: (traffic) => limitedTo(controller.abilities)(traffic) ?? conditionLimit(controller, traffic.matches),
    open: (input) => canaryIngress(input, (copied, traffic) => ({ value: annotate(controller, copied, traffic) })),
  };
}

const NGINX: IngressController = {
  title: 'an nginx Ingress',
  prefix: NGINX_PREFIX,
  abilities: { matches: ['headers'] },
  patterns: ['header'],
};

export const INGRESS_CLASSES = {
  nginx: ingressClass(NGINX),
  higress: ingressClass({ ...NGINX, title: 'a Higress Ingress' }),
  'aliyun-alb': ingressClass({
    ...NGINX,
    title: 'an Alibaba Cloud ALB Ingress',
    prefix: ALB_PREFIX,
    patterns: [],
    // Rules are tried in this order, and the original's is 10 unless it says otherwise.
    extra: () => ({ [`${ALB_PREFIX}order`]: '1' }),
  }),
  mse: ingressClass({
    ...NGINX,
    title: 'an MSE Ingress',
    abilities: { matches: ['headers', 'queryParams'], modifies: ['set'] },
    patterns: ['header', 'query'],
    extra: (copied, { requestHeaderModifier: { set = [] } = {} }) => {
      const [subset, update] = [`${MSE_PREFIX}service-subset`, `${MSE_PREFIX}request-header-control-update`];
      const own = copied[update]?.trimEnd().split('\n') ?? [];
      const lines = [...own, ...set.map(({ name, value }) => `${name} ${value}`)];
      return { ...(subset in copied && { [subset]: 'gray' }), ...(set.length > 0 && { [update]: lines.join('\n') }) };
    },
  }),
};
