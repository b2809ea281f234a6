import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode, messageOf } from '../../core/objects/api-error.js';
import { NoSuchRollout } from '../common/rollouts.js';

const POLL_MS = 500;

/** Looks again after a pause. Resolves to a sentence if the cluster cannot be read, and to undefined if the time is up. */
export async function poll<T extends object>(
  deadline: number,
  look: () => Promise<T>,
): Promise<T | string | undefined> {
  const left = deadline - performance.now();
  if (left <= 0) return undefined;
  await sleep(Math.min(POLL_MS, left));
  try {
    return await look();
  } catch (error) {
    // A release outlasts a restart of the API server, so the pipeline should too.
    if (error instanceof NoSuchRollout || hasCode(error, 401, 403)) throw error;
    return `Cannot read the cluster: ${messageOf(error)}`;
  }
}
