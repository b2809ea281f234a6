import { ownerLabel } from '../../core/api/derived.js';
import { inServedVersion } from '../../core/api/gateway-routes.js';
import { groupNameOf, servicesOf, type Rollout } from '../../core/api/rollout.js';
import { workloadTypeOf } from '../../core/api/workload-kinds.js';
import { copy, omit } from '../../core/objects/json.js';
import { DEPLOYMENTS, INGRESSES, SERVICES, type Service } from '../../core/objects/kinds.js';
import { sameKind, type KubeObject, type ObjectName } from '../../core/objects/object.js';
import { selectorQuery } from '../../core/objects/selector.js';
import { policyId } from '../../core/policy/in-force.js';
import { routeRefs, type RouteRef } from '../../core/traffic/route-refs.js';
import type { KubeClient } from '../../kube/client.js';
import { getRollout } from '../common/rollouts.js';
import { isFullyDetached } from '../detach/detach.js';

function portableService({ spec }: Service): object {
  const allocated = ['clusterIPs', 'healthCheckNodePort', ...(spec.clusterIP === 'None' ? [] : ['clusterIP'])];
  return omit<unknown>({ ...spec }, ...allocated);
}

/** Removes what is valid in only one cluster: status, UIDs, owner references and allocated addresses. */
export function portable(object: KubeObject & { spec?: object }): KubeObject {
  const { apiVersion, kind, metadata } = object;
  const { name, namespace, labels, annotations } = metadata;
  const spec = sameKind(object, SERVICES) ? portableService(object as Service) : object.spec;
  return copy({ apiVersion, kind, metadata: { name, namespace, labels, annotations }, spec });
}

/** What the Rollout runs with here, and is not exported. */
export function leftBehind(rollout: Rollout): string[] {
  const [policies, group] = [rollout.status?.policies?.map(policyId).join(', '), groupNameOf(rollout)];
  const harm = "the Rollout has only its own steps, checks and limits, unless the other cluster's policies select it";
  return [
    ...(policies ? [`Its policies (${policies}) are not exported, so ${harm}.`] : []),
    ...(group
      ? [`The other members of the group ${group} are not exported, and it moves only with those that are there.`]
      : []),
  ];
}

/** Collects the objects that another cluster needs to continue a detached Rollout's release. */
export async function exportRollout(client: KubeClient, name: ObjectName): Promise<KubeObject[]> {
  const rollout = await getRollout(client, name);
  if (!isFullyDetached(rollout))
    throw new Error(`Rollout ${name.name} is not detached; run "sluice detach ${name.name}" first`);
  const { namespace } = name;
  const refs = routeRefs(rollout);
  const isFirst = (ref: RouteRef): boolean =>
    ref === refs.find((each) => sameKind(each, ref) && each.name === ref.name);
  const route = async (ref: RouteRef): Promise<KubeObject | undefined> => {
    const served = await inServedVersion(ref, ({ apiVersion, kind }) => client.discover(apiVersion, kind));
    return served && client.get(served, { namespace, name: ref.name });
  };
  const type = workloadTypeOf(rollout.spec.workloadRef);
  const createdBySluice = { namespace, labelSelector: selectorQuery({ matchLabels: ownerLabel(name.name) }) };
  const objects = [
    rollout,
    type && (await client.get(type, { namespace, name: rollout.spec.workloadRef.name })),
    ...(await client.list(DEPLOYMENTS, createdBySluice)).items,
    ...(await client.list(SERVICES, createdBySluice)).items,
    ...(refs.some(({ via }) => via === 'ingress') ? (await client.list(INGRESSES, createdBySluice)).items : []),
    ...(await Promise.all(servicesOf(rollout).map((service) => client.get(SERVICES, { namespace, name: service })))),
    ...(await Promise.all(refs.filter(isFirst).map(route))),
  ];
  return objects.flatMap((object) => (object ? portable(object) : []));
}
