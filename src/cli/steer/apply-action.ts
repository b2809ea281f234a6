import { releaseOf } from '../../core/api/position.js';
import { running, stepPositionOf } from '../../core/api/release.js';
import { ROLLOUTS, type Rollout } from '../../core/api/rollout.js';
import { hasCode } from '../../core/objects/api-error.js';
import type { ObjectName } from '../../core/objects/object.js';
import type { KubeClient } from '../../kube/client.js';
import { patchForUser } from '../common/field-managers.js';
import { getRollout } from '../common/rollouts.js';
import { policyReader } from '../inspection/read-policies.js';
import { answer, type Answer, type Request } from './actions.js';
import { unmet, type Expectation } from './expectation.js';

const ATTEMPTS = 10;

/** The request does not apply to the Rollout as it is, and nothing was written. */
export class Refused extends Error {
  constructor(
    verb: Request['verb'],
    { name }: ObjectName,
    readonly reason: string,
  ) {
    super(`cannot ${verb} Rollout ${name}: ${reason}`);
  }
}

/** Only an override depends on what the policies say. */
export async function answerFor(client: KubeClient, rollout: Rollout, request: Request): Promise<Answer> {
  return answer(request.verb === 'override' ? await policyReader(client)(rollout) : rollout, request);
}

/** Resolves to a sentence that says what was done. The write is conditional, so that this sentence is true. */
export async function act(
  client: KubeClient,
  name: ObjectName,
  request: Request,
  expected: Expectation = {},
): Promise<string> {
  let { revision, step } = expected;
  for (let attempt = 1; ; attempt++) {
    const rollout = await getRollout(client, name);
    const passed = unmet(rollout, { revision, step });
    const answered: Answer = passed ? { kind: 'refused', reason: passed } : await answerFor(client, rollout, request);
    // A second attempt must not hit a release that began after the first, nor approve a later step.
    const release = running(releaseOf(rollout));
    if (request.verb !== 'pause' && request.verb !== 'resume') revision ??= release?.revision;
    if (request.verb === 'approve') step ??= release && stepPositionOf(release).step;
    if (answered.kind === 'refused') throw new Refused(request.verb, name, answered.reason);
    const { change, message } = answered;
    try {
      if (change) {
        const body = { ...change, metadata: { ...change.metadata, resourceVersion: rollout.metadata.resourceVersion } };
        await patchForUser(client, ROLLOUTS, rollout, { type: 'merge', body, subresource: change.status && 'status' });
      }
      return `Rollout ${name.name}: ${message}`;
    } catch (error) {
      if (!hasCode(error, 409) || attempt === ATTEMPTS) throw error;
    }
  }
}
