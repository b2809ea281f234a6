import { setTimeout as sleep } from 'node:timers/promises';
import { CHECKPOINT, DETACHED, FINALIZER } from '../../core/api/keys.js';
import { releaseOf } from '../../core/api/position.js';
import { running, stepPositionOf } from '../../core/api/release.js';
import { isDetached, ROLLOUTS, type Rollout } from '../../core/api/rollout.js';
import { hasFinalizer } from '../../core/objects/metadata.js';
import type { ObjectName } from '../../core/objects/object.js';
import type { KubeClient } from '../../kube/client.js';

const POLL_MS = 100;

export async function requireRollout(client: KubeClient, name: ObjectName): Promise<Rollout> {
  const rollout = await client.get(ROLLOUTS, name);
  if (!rollout) throw new Error(`there is no Rollout ${name.name} in namespace ${name.namespace ?? ''}`);
  return rollout;
}

function setDetached(client: KubeClient, name: ObjectName, value: 'true' | null): Promise<Rollout> {
  return client.patch(ROLLOUTS, name, { type: 'merge', body: { metadata: { annotations: { [DETACHED]: value } } } });
}

/** Resolves to undefined if the Rollout is deleted during the wait. */
async function waitForController(
  client: KubeClient,
  name: ObjectName,
  timeoutSeconds: number,
  done: (rollout: Rollout) => boolean,
): Promise<Rollout | undefined> {
  const deadline = performance.now() + timeoutSeconds * 1000;
  for (;;) {
    const rollout = await client.get(ROLLOUTS, name);
    if (!rollout || done(rollout)) return rollout;
    const late = `the annotation is changed, but the controller has not followed within ${timeoutSeconds}s`;
    if (performance.now() > deadline) throw new Error(`${late}. Its last word: ${rollout.status?.message ?? 'none'}`);
    await sleep(POLL_MS);
  }
}

function describeProgress(rollout: Rollout): string {
  const release = running(releaseOf(rollout));
  if (!release) return ', with no release running';
  return ` at step ${stepPositionOf(release).step} of revision ${release.revision}`;
}

function hasCheckpoint({ metadata }: Rollout): boolean {
  return metadata.annotations?.[CHECKPOINT] !== undefined;
}

export function isFullyDetached(rollout: Rollout): boolean {
  return isDetached(rollout) && hasCheckpoint(rollout) && !hasFinalizer(rollout, FINALIZER);
}

/** Resolves to a sentence that says what happened. */
export async function detach(client: KubeClient, name: ObjectName, timeoutSeconds: number): Promise<string> {
  await requireRollout(client, name);
  await setDetached(client, name, 'true');
  const done = (each: Rollout): boolean => isFullyDetached(each) && each.status?.waitingFor?.reason === 'Detached';
  const rollout = await waitForController(client, name, timeoutSeconds, done);
  if (!rollout) return `Rollout ${name.name} was being deleted and is now gone. "sluice cleanup" lists what it left.`;
  return `Rollout ${name.name} is detached${describeProgress(rollout)}. Deleting it now tears nothing down.`;
}

export async function attach(client: KubeClient, name: ObjectName, timeoutSeconds: number): Promise<string> {
  const before = await requireRollout(client, name);
  if (!isDetached(before) && !hasCheckpoint(before)) return `Rollout ${name.name} is not detached.`;
  await setDetached(client, name, null);
  const rollout = await waitForController(client, name, timeoutSeconds, (each) => !hasCheckpoint(each));
  if (!rollout) throw new Error(`Rollout ${name.name} was deleted`);
  return `Rollout ${name.name} is attached${describeProgress(rollout)}.`;
}
