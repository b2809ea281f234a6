import { CHECKPOINT, FINALIZER, IN_PROGRESS } from '../../core/api/keys.js';
import { releaseOf } from '../../core/api/position.js';
import { isDetached, type Rollout } from '../../core/api/rollout.js';
import { hasCode } from '../../core/objects/api-error.js';
import { hasFinalizer } from '../../core/objects/metadata.js';
import type { KubeClient } from '../../kube/client.js';

async function isHeld(client: KubeClient, { metadata, spec: { workloadRef } }: Rollout): Promise<boolean> {
  const type = await client.discover(workloadRef.apiVersion, workloadRef.kind);
  try {
    const workload = type && (await client.get(type, { namespace: metadata.namespace, name: workloadRef.name }));
    return workload?.metadata.annotations?.[IN_PROGRESS] !== undefined;
  } catch (error) {
    // This runs as the controller's ServiceAccount, which cannot have held a workload that it may not read.
    if (hasCode(error, 403)) return false;
    throw error;
  }
}

/** Says why the Rollout still needs a controller, or returns undefined if it does not. */
export async function inFlightReason(client: KubeClient, rollout: Rollout): Promise<string | undefined> {
  const { status, spec, metadata } = rollout;
  if (isDetached(rollout)) return hasFinalizer(rollout, FINALIZER) ? 'it is still detaching' : undefined;
  if (metadata.annotations?.[CHECKPOINT] !== undefined) return 'it is attaching';
  if (releaseOf(rollout).stage !== 'Idle') return status?.message ?? 'a release is running';
  if (await isHeld(client, rollout)) return `${spec.workloadRef.kind}/${spec.workloadRef.name} is held`;
  return undefined;
}
