import { omitWhere } from '../../objects/json.js';
import type { Labels } from '../../objects/object.js';
import { expressible, type Capabilities, type Traffic } from '../capabilities.js';
import { ORDER } from '../ingress-index.js';
import type { ProviderInput, ProviderKind } from '../provider.js';
import { canaryOrder, orderConflict } from './aliyun-order.js';
import { canaryIngress, type CanaryIngressOptions } from './canary-ingress.js';
import {
  conditionsOf,
  HEADER_OR_COOKIE,
  NGINX_VALUES,
  noPatternFor,
  ONE_CONDITION,
  ONE_OF_EACH,
  type Condition,
} from './ingress-conditions.js';
import { NGINX_PREFIX, NginxAffinity } from './nginx-affinity.js';
import { upstreamConflict, upstreamWarnings } from './nginx-upstreams.js';

const MSE_PREFIX = 'mse.ingress.kubernetes.io/';
const CANARY_KEY = /(?:\.ingress\.kubernetes|^higress)\.io\/canary/;

interface IngressController extends Pick<ProviderKind, 'title' | 'capabilities'>, CanaryIngressOptions {
  prefix: string;
  /** A condition's value as this controller must be given it. */
  spell?: (condition: Condition) => string;
  extra?: (copied: Labels, traffic: Traffic, input: ProviderInput) => Labels;
}

function annotate(controller: IngressController, input: ProviderInput, copied: Labels, asked: Traffic): Labels {
  const { prefix, spell, extra } = controller;
  const traffic = expressible(controller.capabilities, asked);
  const annotations = omitWhere(copied, (key) => CANARY_KEY.test(key));
  annotations[`${prefix}canary`] = 'true';
  if (!traffic.matches) annotations[`${prefix}canary-weight`] = String(traffic.weight ?? 0);
  for (const condition of (traffic.matches ?? []).flatMap(conditionsOf)) {
    const { by, name, type } = condition;
    const [key, value] = [
      `${by === 'query' ? MSE_PREFIX : prefix}canary-by-${by}`,
      spell?.(condition) ?? condition.value,
    ];
    annotations[key] = by === 'cookie' ? value : name;
    if (by !== 'cookie') annotations[`${key}-${type === 'Exact' ? 'value' : 'pattern'}`] = value;
  }
  return { ...annotations, ...extra?.(copied, traffic, input) };
}

function ingressClass(controller: IngressController): ProviderKind {
  const { title, capabilities } = controller;
  return {
    title,
    capabilities,
    open: (input) =>
      canaryIngress(input, (copied, traffic) => ({ value: annotate(controller, input, copied, traffic) }), controller),
  };
}

function byHeader(...rules: NonNullable<Capabilities['rules']>): Capabilities {
  return { matches: ['headers'], headerChanges: [], rules: [ONE_CONDITION, ONE_OF_EACH, ...rules], addsRoute: true };
}

/** Higress puts each of them into a regular expression of its own, as it is. */
function spellForHigress({ value, type }: Condition): string {
  if (type === 'Exact') return value.replaceAll(/[\\.+*?()|[\]{}^$]/g, '\\$&');
  return value.includes('|') ? `(?:${value})` : value;
}

export const INGRESS_CLASSES = {
  nginx: ingressClass({
    title: 'an nginx Ingress',
    prefix: NGINX_PREFIX,
    capabilities: { ...byHeader(noPatternFor('cookie'), NGINX_VALUES), sticks: true },
    affinity: (input) => new NginxAffinity(input),
    splitsDefaultBackend: true,
    unfit: upstreamConflict,
    warnings: upstreamWarnings,
  }),
  higress: ingressClass({
    title: 'a Higress Ingress',
    prefix: NGINX_PREFIX,
    capabilities: byHeader(noPatternFor('cookie'), HEADER_OR_COOKIE),
    spell: spellForHigress,
  }),
  mse: ingressClass({
    title: 'an MSE Ingress',
    prefix: NGINX_PREFIX,
    capabilities: { ...byHeader(noPatternFor('cookie')), matches: ['headers', 'queryParams'], headerChanges: ['set'] },
    extra: (copied, { requestHeaderModifier: { set = [] } = {} }) => {
      const [subset, update] = [`${MSE_PREFIX}service-subset`, `${MSE_PREFIX}request-header-control-update`];
      const own = copied[update]?.trimEnd().split('\n') ?? [];
      const lines = [...own, ...set.map(({ name, value }) => `${name} ${value}`)];
      return { ...(subset in copied && { [subset]: 'gray' }), ...(set.length > 0 && { [update]: lines.join('\n') }) };
    },
  }),
  'aliyun-alb': ingressClass({
    title: 'an Alibaba Cloud ALB Ingress',
    prefix: 'alb.ingress.kubernetes.io/',
    // It would require both the header and the cookie.
    capabilities: byHeader(noPatternFor('header', 'cookie'), HEADER_OR_COOKIE),
    unfit: orderConflict,
    extra: (_copied, _traffic, input) => ({ [ORDER]: String(canaryOrder(input)) }),
  }),
};
