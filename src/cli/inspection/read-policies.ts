import { ROLLOUT_POLICIES, type RolloutPolicy } from '../../core/api/policy.js';
import { strategyOf, type Rollout } from '../../core/api/rollout.js';
import { hasCode } from '../../core/objects/api-error.js';
import { NAMESPACES } from '../../core/objects/kinds.js';
import { selecting, withPolicies, withUnreadablePolicies } from '../../core/policy/in-force.js';
import type { KubeClient } from '../../kube/client.js';
import { listIfServed } from '../common/rollouts.js';

const FORBIDDEN = `may not read ${ROLLOUT_POLICIES.plural} (the ClusterRole sluice-view-policies allows it)`;

/** Gives Rollouts as they run, and reads each policy once. `inForce.unreadable` says if the user may not. */
export function policyReader(client: KubeClient): (rollout: Rollout) => Promise<Rollout> {
  const reads = new Map<string, Promise<RolloutPolicy | undefined>>();
  const read = (name: string): Promise<RolloutPolicy | undefined> => {
    const policy = reads.get(name) ?? client.get(ROLLOUT_POLICIES, { name });
    reads.set(name, policy);
    return policy;
  };
  const inForce = async (rollout: Rollout): Promise<RolloutPolicy[]> => {
    const { metadata, status } = rollout;
    if (status ?? strategyOf(rollout).steps?.length)
      return (await Promise.all(status?.policies?.map(read) ?? [])).filter((each) => each !== undefined);
    // No controller has named the policy that must have its steps.
    const all = await listIfServed(client, ROLLOUT_POLICIES, {});
    const namespace = all.length > 0 ? await client.get(NAMESPACES, { name: metadata.namespace ?? '' }) : undefined;
    return selecting(all, rollout, namespace?.metadata.labels);
  };
  return async (rollout) => {
    try {
      return withPolicies(rollout, await inForce(rollout));
    } catch (error) {
      if (!hasCode(error, 403)) throw error;
      return withUnreadablePolicies(rollout, FORBIDDEN);
    }
  };
}
