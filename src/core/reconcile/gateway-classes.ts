import { stepsOf, type Rollout } from '../api/rollout.js';
import { GATEWAY_CLASSES, GATEWAYS, type Gateway, type GatewayClass, type HttpRoute } from '../objects/kinds.js';
import type { ObjectName } from '../objects/object.js';
import type { RoutingObjects } from '../traffic/provider.js';
import { featuresOf, MIRROR_FEATURES } from '../traffic/providers/gateway-mirror.js';
import { unreadable } from '../traffic/route-refs.js';
import type { Cluster } from './ports.js';

interface GatewayClasses extends Pick<RoutingObjects, 'classOf'> {
  /** Whether each has every feature that a mirror could need. */
  complete: boolean;
}

/** Whether a step mirrors, or the release still does after that step was edited. */
export function mirrors(rollout: Rollout): boolean {
  return stepsOf(rollout).some(({ mirror }) => mirror) || rollout.status?.position?.traffic?.mirror !== undefined;
}

export function parentsOf({ metadata, spec }: HttpRoute): ObjectName[] {
  return (spec.parentRefs ?? []).map(({ name, namespace = metadata.namespace }) => ({ name, namespace }));
}

/** These lie outside the namespaces that the cache follows, and only a mirror needs them, so they are read live. */
export async function readGatewayClasses(cluster: Cluster, routes: HttpRoute[]): Promise<GatewayClasses> {
  const parents = routes.flatMap(parentsOf);
  if (parents.length === 0) return { classOf: () => undefined, complete: true };
  const namespaces = [...new Set(parents.map(({ namespace }) => namespace))];
  let classes: GatewayClass[], gateways: Gateway[][];
  try {
    [classes, ...gateways] = await Promise.all([
      cluster.list(GATEWAY_CLASSES, { selector: {} }),
      ...namespaces.map((namespace) => cluster.list(GATEWAYS, { namespace, selector: {} })),
    ]);
  } catch (error) {
    const what = 'Gateways and GatewayClasses, which say whether a route can mirror';
    return { classOf: (_, resource) => unreadable(resource, what, error), complete: false };
  }
  const classOf = ({ namespace, name }: ObjectName): GatewayClass | undefined => {
    const gateway = gateways.flat().find(({ metadata }) => metadata.namespace === namespace && metadata.name === name);
    return classes.find(({ metadata }) => metadata.name === gateway?.spec.gatewayClassName);
  };
  const hasAll = (found: GatewayClass | undefined): boolean =>
    Object.values(MIRROR_FEATURES).every((feature) => found && featuresOf(found).includes(feature));
  return { classOf, complete: parents.map(classOf).every(hasAll) };
}
