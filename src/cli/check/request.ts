import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { CheckRun } from '../../core/api/analysis.js';
import { CHECK } from '../../core/api/keys.js';
import { ROLLOUTS, type Rollout } from '../../core/api/rollout.js';
import { hasCode } from '../../core/objects/api-error.js';
import type { ObjectName } from '../../core/objects/object.js';
import type { KubeClient } from '../../kube/client.js';
import { getRollout } from '../common/rollouts.js';

const POLL_MS = 200;

function requestOn({ metadata }: Rollout): string | undefined {
  return metadata.annotations?.[CHECK];
}

/** Resolves to false if the Rollout has changed since it was read. */
async function annotate(client: KubeClient, { metadata }: Rollout, id: string | null): Promise<boolean> {
  const body = { metadata: { annotations: { [CHECK]: id }, resourceVersion: metadata.resourceVersion } };
  try {
    await client.patch(ROLLOUTS, metadata, { type: 'merge', body });
    return true;
  } catch (error) {
    if (hasCode(error, 409)) return false;
    throw error;
  }
}

/** The answer goes from status with the annotation. */
async function withdraw(client: KubeClient, name: ObjectName, id: string): Promise<void> {
  for (;;) {
    const rollout = await getRollout(client, name);
    if (requestOn(rollout) !== id || (await annotate(client, rollout, null))) return;
  }
}

/**
 * Asks the controller to run the queries, since it alone has the sources and their credentials. Resolves to undefined
 * if the time runs out.
 */
export async function requestCheckRun(
  client: KubeClient,
  name: ObjectName,
  timeoutSeconds: number,
): Promise<CheckRun | undefined> {
  const deadline = performance.now() + timeoutSeconds * 1000;
  const id = randomUUID();
  let asked = false;
  for (;;) {
    const rollout = await getRollout(client, name);
    const request = requestOn(rollout);
    // A request that has taken the place of ours is newer, so its answer serves as well.
    const answer = asked && rollout.status?.checkRun?.id === request ? rollout.status?.checkRun : undefined;
    if (answer ?? performance.now() >= deadline) {
      await withdraw(client, name, id);
      return answer;
    }
    if (!asked || request === undefined) asked = await annotate(client, rollout, id);
    await sleep(POLL_MS);
  }
}
