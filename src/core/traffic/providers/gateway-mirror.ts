import { fault, type Wait } from '../../effects/outcome.js';
import { nonEmpty } from '../../objects/json.js';
import {
  GATEWAYS,
  type BackendRef,
  type GatewayClass,
  type HttpFilter,
  type HttpRoute,
  type HttpRule,
  type ParentRef,
} from '../../objects/kinds.js';
import { groupOf } from '../../objects/object.js';
import type { ProviderInput } from '../provider.js';
import type { Mirror } from '../rules/dialect.js';
import { sideOfBackend } from './gateway-backends.js';

const MIRROR = 'RequestMirror';

export const MIRROR_FEATURES = {
  basic: 'HTTPRouteRequestMirror',
  percentage: 'HTTPRouteRequestPercentageMirror',
  several: 'HTTPRouteRequestMultipleMirrors',
};

/** Before v1.2 of the Gateway API, the list held plain names. */
export function featuresOf({ status }: GatewayClass): string[] {
  return status?.supportedFeatures?.map((each) => (typeof each === 'string' ? each : each.name)) ?? [];
}

/** A gateway without them may report the route as accepted, and then fail every request or copy them all. */
function neededFeatures(rules: HttpRule[], percent: number): string[] {
  const hasOwn = rules.some(({ filters }) => filters?.some(({ type }) => type === MIRROR));
  return [
    MIRROR_FEATURES.basic,
    ...(percent < 100 ? [MIRROR_FEATURES.percentage] : []),
    ...(hasOwn ? [MIRROR_FEATURES.several] : []),
  ];
}

function parentProblem(
  parent: ParentRef,
  needed: string[],
  { objects, resource, sides }: ProviderInput,
): Wait | undefined {
  const { name, namespace = sides.namespace, kind = GATEWAYS.kind, group = groupOf(GATEWAYS) } = parent;
  const unfit = (cause: string): Wait =>
    fault('RouteUnfit', resource, `${resource} cannot mirror requests: ${cause}. Use traffic or matches in that step`);
  if (kind !== GATEWAYS.kind || group !== groupOf(GATEWAYS))
    return unfit(`its parent ${kind}/${name} is no Gateway, so no GatewayClass says that it can`);
  const found = objects.classOf({ namespace, name }, resource);
  if (!found) return unfit(`Gateway ${namespace ?? ''}/${name} or its GatewayClass does not exist`);
  if ('reason' in found) return found;
  const missing = needed.find((feature) => !featuresOf(found).includes(feature));
  return missing === undefined
    ? undefined
    : unfit(`GatewayClass ${found.metadata.name} does not list ${missing} in status.supportedFeatures`);
}

export const GATEWAY_MIRROR: Mirror<HttpRule, BackendRef> = {
  add(rule, { group = '', kind = 'Service', namespace, name, port }, percent) {
    const requestMirror = {
      backendRef: { group, kind, namespace, name, port },
      percent: percent < 100 ? percent : undefined,
    };
    return { ...rule, filters: [...(rule.filters ?? []), { type: MIRROR, requestMirror }] };
  },
  without(rule, sides) {
    const isOurs = ({ requestMirror }: HttpFilter): boolean =>
      requestMirror?.backendRef !== undefined && sideOfBackend(requestMirror.backendRef, sides) === 'canary';
    const feeds = rule.backendRefs?.some((each) => sideOfBackend(each, sides) === 'stable');
    return feeds && rule.filters?.some(isOurs)
      ? { ...rule, filters: nonEmpty(rule.filters.filter((each) => !isOurs(each))) }
      : rule;
  },
  unsupported: (rules, percent, input) =>
    (input.object as HttpRoute).spec.parentRefs
      ?.map((parent) => parentProblem(parent, neededFeatures(rules, percent), input))
      .find(Boolean),
};
