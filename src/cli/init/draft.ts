import { ORIGIN, withoutPin } from '../../core/api/keys.js';
import { ROLLOUTS, type Rollout } from '../../core/api/rollout.js';
import type { RoutingSpec } from '../../core/api/spec.js';
import { conflictErrors, specErrors } from '../../core/api/validate.js';
import { hasWholeSides } from '../../core/api/whole-sides.js';
import { WORKLOAD_TYPES, type WorkloadObject, type WorkloadType } from '../../core/api/workload-kinds.js';
import { unlessCode } from '../../core/objects/api-error.js';
import { omit } from '../../core/objects/json.js';
import { DEPLOYMENTS, SERVICES, type Service } from '../../core/objects/kinds.js';
import { groupOf, resourceId, sameKind, type KubeObject, type ResourceType } from '../../core/objects/object.js';
import { preStopSeconds } from '../../core/objects/pods.js';
import { selects } from '../../core/objects/selector.js';
import type { KubeClient } from '../../kube/client.js';
import { configurationNote, fixedConfiguration } from '../common/fixed-configuration.js';
import { listIfServed } from '../common/rollouts.js';
import { risksOf } from '../plan/risks.js';
import { ROUTE_FINDERS, type RouteReference } from './route-finders.js';

const SHORT_NAMES: Record<string, string> = { deploy: 'deployment', sts: 'statefulset', ds: 'daemonset' };
const GRACE_PERIOD_SECONDS = 3;

interface Draft {
  rollout: object;
  notes: string[];
}

interface Route {
  resource: string;
  service: string;
  reference: RouteReference | string;
}

type Lister = <T extends KubeObject>(type: ResourceType<T>) => Promise<T[]>;

function parseWorkload(text: string): { type: WorkloadType; name: string } {
  const [, kind = '', group, name] = /^([a-z]+?)(?:\.([a-z.]+))?\/([^/]+)$/i.exec(text) ?? [];
  const word = SHORT_NAMES[kind] ?? kind.toLowerCase();
  const type = WORKLOAD_TYPES.find(
    (each) => [each.kind.toLowerCase(), each.plural].includes(word) && (group ?? groupOf(each)) === groupOf(each),
  );
  if (type && name) return { type, name };
  const kinds = WORKLOAD_TYPES.map((each) => `${each.kind.toLowerCase()}.${groupOf(each)}`).join(', ');
  throw new Error(`"${text}" is not KIND/NAME, such as deployment/web; the kinds are ${kinds}`);
}

function selectsPods(service: Service, { spec }: WorkloadObject): boolean {
  // During a release, Sluice adds a revision label to the selector, and the template does not have it.
  const selector = withoutPin(service.spec.selector);
  return Object.keys(selector).length > 0 && selects(selector, spec.template.metadata?.labels);
}

async function routesTo(services: string[], list: Lister): Promise<Route[]> {
  const routes: Route[] = [];
  for (const finder of ROUTE_FINDERS) {
    for (const route of await list(finder.type)) {
      const { namespace: own, name } = route.metadata;
      const backends = finder
        .backends(route)
        .filter(({ kind = 'Service', group, namespace = own }) => kind === 'Service' && !group && namespace === own);
      for (const service of services.filter((each) => backends.some((backend) => backend.name === each)))
        routes.push({ resource: resourceId(route, name), service, reference: finder.reference(route) });
    }
  }
  return routes;
}

function rolloutFor(workload: WorkloadObject, routings: RoutingSpec[]): Rollout {
  const { apiVersion, kind } = workload;
  const { name, namespace } = workload.metadata;
  const routed = routings.length > 0;
  const step = (replicas: string, pause: object): object => ({ replicas, ...(routed && { traffic: replicas }), pause });
  const { spec: pod } = workload.spec.template;
  const needsWholeStep = routed && sameKind(workload, DEPLOYMENTS) && pod && preStopSeconds(pod) === 0;
  const canary = {
    ...(sameKind(workload, DEPLOYMENTS) && { enableExtraWorkloadForCanary: true }),
    ...(routed && { trafficRoutings: routings }),
    analysis: { checks: [{ name: 'crashes', pods: { maxRestarts: 1 } }] },
    steps: [
      step('20%', {}),
      step('50%', { duration: 60 }),
      ...(needsWholeStep ? [{ replicas: '100%', traffic: '100%' }] : []),
    ],
  };
  return {
    apiVersion: ROLLOUTS.apiVersion,
    kind: ROLLOUTS.kind,
    metadata: { name, namespace },
    spec: { workloadRef: { apiVersion, kind, name }, disabled: false, strategy: { canary } },
  };
}

/** Drafts a Rollout that admission accepts, with notes for its author. */
export async function draftRollout(client: KubeClient, namespace: string, reference: string): Promise<Draft> {
  const { type, name } = parseWorkload(reference);
  const workload = await client.get(type, { namespace, name });
  if (!workload) throw new Error(`there is no ${type.kind} ${name} in namespace ${namespace}`);
  const notes: string[] = [];
  const list: Lister = async (listed) => {
    const objects = await unlessCode(403, listIfServed(client, listed, { namespace }));
    if (!objects) notes.push(`You may not list ${listed.plural}, so none was looked at.`);
    return (objects ?? []).filter(({ metadata }) => !metadata.annotations?.[ORIGIN]);
  };

  const services = (await list(SERVICES))
    .filter((each) => selectsPods(each, workload))
    .map((each) => each.metadata.name);
  const routings: RoutingSpec[] = [];
  for (const { resource, service, reference: named } of await routesTo(services, list)) {
    const routing = typeof named === 'string' ? [] : [{ service, gracePeriodSeconds: GRACE_PERIOD_SECONDS, ...named }];
    // Validation limits the number of trafficRoutings, so check that this one still fits.
    const [error] = specErrors(rolloutFor(workload, [...routings, ...routing]));
    const problem = typeof named === 'string' ? named : error && `${error.field} ${error.cause}`;
    if (!problem) routings.push(...routing);
    notes.push(`${resource} leads to Service/${service}${problem ? `, but is left out: ${problem}` : ''}.`);
  }
  if (routings.length === 0) {
    const cause =
      services.length > 0 ? `No usable route leads to Service/${services.join(' or ')}` : 'No Service selects its pods';
    notes.push(`${cause}, so traffic will follow the pod count.`);
  }

  const rollout = rolloutFor(workload, routings);
  const conflicts = (await list(ROLLOUTS)).flatMap((other) => conflictErrors(rollout, other).slice(0, 1));
  const { spec: pod = { containers: [] } } = workload.spec.template;
  const planned = { ...workload, spec: { ...workload.spec, template: { spec: pod } } };
  const warnings = [
    ...conflicts.map(({ field, cause }) => `${field} ${cause}`),
    ...risksOf({ rollout, workload: planned, routing: [], scripts: {} }),
  ];
  notes.push(...warnings.map((warning) => `Warning: ${warning}.`));
  const configuration = configurationNote(fixedConfiguration(workload));
  if (configuration) notes.push(`Note: ${configuration}.`);
  if (hasWholeSides(rollout))
    notes.push('The pods have no preStop delay, so the last step gives the canary all traffic before they stop.');
  notes.push('The check aborts a release if a new pod cannot start, or restarts twice.');
  notes.push('The first step waits for "sluice approve".');
  return { rollout: { ...rollout, spec: omit<unknown>(rollout.spec, 'disabled') }, notes };
}
