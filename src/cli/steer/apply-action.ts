import { releaseOf } from '../../core/api/position.js';
import { running } from '../../core/api/release.js';
import { ROLLOUTS } from '../../core/api/rollout.js';
import { hasCode } from '../../core/objects/api-error.js';
import type { ObjectName } from '../../core/objects/object.js';
import type { KubeClient } from '../../kube/client.js';
import { getRollout } from '../common/rollouts.js';
import { answer, type Request } from './actions.js';

const ATTEMPTS = 10;

/** Resolves to a sentence that says what was done. The write is conditional, so that this sentence is true. */
export async function act(client: KubeClient, name: ObjectName, request: Request): Promise<string> {
  let { revision } = request;
  for (let attempt = 1; ; attempt++) {
    const rollout = await getRollout(client, name);
    // A second attempt must not hit a release that began after the first.
    revision ??= running(releaseOf(rollout))?.revision;
    const answered = answer(rollout, { ...request, revision });
    if (answered.kind === 'refused') throw new Error(`cannot ${request.verb} Rollout ${name.name}: ${answered.reason}`);
    const { change, message } = answered;
    try {
      if (change) {
        const body = { ...change, metadata: { ...change.metadata, resourceVersion: rollout.metadata.resourceVersion } };
        await client.patch(ROLLOUTS, name, { type: 'merge', body, subresource: change.status && 'status' });
      }
      return `Rollout ${name.name}: ${message}`;
    } catch (error) {
      if (!hasCode(error, 409) || attempt === ATTEMPTS) throw error;
    }
  }
}
