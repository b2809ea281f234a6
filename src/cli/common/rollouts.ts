import { ROLLOUTS, type Rollout } from '../../core/api/rollout.js';
import { hasCode } from '../../core/objects/api-error.js';
import type { KubeObject, ObjectName, ResourceType } from '../../core/objects/object.js';
import type { KubeClient, Scope } from '../../kube/client.js';

export const NOT_INSTALLED = `the cluster does not serve ${ROLLOUTS.apiVersion} Rollouts; install Sluice first`;

/** The cluster answered that the Rollout does not exist, so a retry is of no use. */
export class NoSuchRollout extends Error {}

export async function getRollout(client: KubeClient, name: ObjectName): Promise<Rollout> {
  const rollout = await client.get(ROLLOUTS, name);
  if (rollout) return rollout;
  const served = await client.discover(ROLLOUTS.apiVersion, ROLLOUTS.kind);
  throw new NoSuchRollout(
    served ? `there is no Rollout ${name.name} in namespace ${name.namespace ?? ''}` : NOT_INSTALLED,
  );
}

export async function listRollouts(client: KubeClient, namespace: string | undefined): Promise<Rollout[]> {
  try {
    return (await client.list(ROLLOUTS, { namespace })).items;
  } catch (error) {
    throw hasCode(error, 404) ? new Error(NOT_INSTALLED) : error;
  }
}

/** Lists the objects of a type, or none if its CRD is not installed. */
export async function listIfServed<T extends KubeObject>(
  client: KubeClient,
  type: ResourceType<T>,
  options: Scope,
): Promise<T[]> {
  try {
    return (await client.list(type, options)).items;
  } catch (error) {
    if (hasCode(error, 404)) return [];
    throw error;
  }
}
