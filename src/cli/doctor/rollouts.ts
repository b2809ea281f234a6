import { ROLLOUTS, type Rollout } from '../../core/api/rollout.js';
import { hasCode } from '../../core/objects/api-error.js';
import { setupProblem } from '../../core/release/problems.js';
import type { KubeClient } from '../../kube/client.js';
import { findLeftovers, TRACED_TYPES } from '../cleanup/leftovers.js';
import { listIfServed, listRollouts } from '../common/rollouts.js';
import { inspect } from '../inspection/inspect.js';
import { summaryOf } from '../inspection/summary.js';
import { found, type Check, type Finding } from './check.js';

/** An inspection is about ten requests. */
const AT_ONCE = 5;

export const checkLeftovers: Check = async ({ client, namespace }) => {
  const unread: string[] = [];
  const lists = await Promise.all(
    TRACED_TYPES.map((type) =>
      listIfServed(client, type, { namespace }).catch((error: unknown) => {
        // With the Rollouts unknown, all that they have made would look left over.
        if (type === ROLLOUTS || !hasCode(error, 403)) throw error;
        unread.push(type.plural);
        return [];
      }),
    ),
  );
  const none = unread.length > 0 ? `none, but you may not list ${[...new Set(unread)].sort().join(', ')}` : 'none';
  const leftovers = findLeftovers(lists.flat()).flatMap(({ ghost: { metadata }, descriptions }) =>
    found(
      'failed',
      `Rollout ${metadata.name} is gone, and left ${descriptions.join('; ')}. See "sluice cleanup -n ${metadata.namespace ?? ''}"`,
    ),
  );
  return leftovers.length > 0 ? leftovers : found('ok', none);
};

async function examineRollout(client: KubeClient, rollout: Rollout): Promise<Finding> {
  const { context, forbidden } = await inspect(client, rollout);
  if (forbidden.length > 0) return { result: 'skipped', message: `you may not read ${forbidden.join(', ')}` };
  const { state, message } = summaryOf(rollout);
  // The references are checked from here, so that the answer does not depend on a controller that may be down.
  const problem = rollout.spec.disabled ? undefined : setupProblem(context, true);
  // Only the controller has the users' scripts, and its status tells if one fails.
  if (problem && problem.reason !== 'ScriptMissing') return { result: 'failed', message: problem.message };
  if (state === 'Stalled') return { result: 'failed', message };
  if (rollout.status?.observedGeneration !== rollout.metadata.generation)
    return { result: 'warning', message: 'no controller has seen its last change' };
  if (['Aborted', 'Detached', 'Disabled'].includes(state)) return { result: 'warning', message };
  return { result: 'ok', message: 'what it names exists and fits together' };
}

export const checkRollouts: Check = async ({ client, namespace }) => {
  const rollouts = await listRollouts(client, namespace);
  const findings: Finding[] = [];
  for (let next = 0; next < rollouts.length; next += AT_ONCE) {
    const batch = rollouts.slice(next, next + AT_ONCE).map(async (rollout) => ({
      subject: `Rollout ${rollout.metadata.namespace ?? ''}/${rollout.metadata.name}`,
      ...(await examineRollout(client, rollout)),
    }));
    findings.push(...(await Promise.all(batch)));
  }
  return findings.length > 0 ? findings : found('ok', 'none');
};
