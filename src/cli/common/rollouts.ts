import { inServedVersion } from '../../core/api/gateway-routes.js';
import { ROLLOUT_GROUP } from '../../core/api/keys.js';
import { ROLLOUTS, type Rollout } from '../../core/api/rollout.js';
import { unlessCode } from '../../core/objects/api-error.js';
import type { KubeObject, ObjectName, ResourceType } from '../../core/objects/object.js';
import type { KubeClient, Scope } from '../../kube/client.js';

export const NOT_INSTALLED = `the cluster does not serve ${ROLLOUTS.apiVersion} Rollouts; install Sluice first`;

/** The cluster answered that the Rollout does not exist, so a retry is of no use. */
export class NoSuchRollout extends Error {}

export async function getRollout(client: KubeClient, name: ObjectName): Promise<Rollout> {
  const rollout = await client.get(ROLLOUTS, name);
  if (rollout) return rollout;
  const served = await client.discover(ROLLOUTS.apiVersion, ROLLOUTS.kind);
  if (!served) throw new NoSuchRollout(NOT_INSTALLED);
  throw new NoSuchRollout(`there is no Rollout ${name.name} in namespace ${name.namespace ?? ''}`);
}

export async function listRollouts(
  client: KubeClient,
  namespace: string | undefined,
  group?: string,
): Promise<Rollout[]> {
  const labelSelector = group && `${ROLLOUT_GROUP}=${group}`;
  const list = await unlessCode(404, client.list(ROLLOUTS, { namespace, labelSelector }));
  if (!list) throw new Error(NOT_INSTALLED);
  return list.items;
}

/** Lists the objects of a type, or none if its CRD is not installed. */
export async function listIfServed<T extends KubeObject>(
  client: KubeClient,
  type: ResourceType<T>,
  options: Scope,
): Promise<T[]> {
  return (await inServedVersion(type, (version) => unlessCode(404, client.list(version, options))))?.items ?? [];
}
