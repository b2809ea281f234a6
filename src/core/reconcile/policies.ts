import type { RolloutPolicy } from '../api/policy.js';
import type { Rollout } from '../api/rollout.js';
import { NAMESPACES } from '../objects/kinds.js';
import { selecting, withPolicies, withUnreadablePolicies } from '../policy/in-force.js';
import type { Cluster } from './ports.js';

type Source = Pick<Cluster, 'policies' | 'get'>;

/** The last result for each Rollout. Much of a decision is remembered by the identity of its Rollout. */
const results = new WeakMap<Rollout, Rollout>();

function areSame(a: RolloutPolicy[] = [], b: RolloutPolicy[]): boolean {
  return a.length === b.length && a.every((each, index) => each === b[index]);
}

/** The Rollout as it runs under the policies that the cache has. */
export function underPolicies(cache: Source, rollout: Rollout): Rollout {
  const all = cache.policies?.() ?? [];
  if (typeof all === 'string') return withUnreadablePolicies(rollout, all);
  if (all.length === 0) return rollout;
  const namespace = cache.get(NAMESPACES, { name: rollout.metadata.namespace ?? '' });
  const policies = selecting(all, rollout, namespace?.metadata.labels);
  const last = results.get(rollout);
  const result = last && areSame(last.inForce?.policies, policies) ? last : withPolicies(rollout, policies);
  if (result !== rollout) results.set(rollout, result);
  return result;
}

/**
 * The same, with the namespace read again if the cache lacks it, or if a policy seems to have let go of the Rollout.
 * A namespace's new label and a policy's new selector can arrive in either order.
 */
export async function readUnderPolicies(cluster: Cluster, rollout: Rollout): Promise<Rollout> {
  const all = cluster.policies?.() ?? [];
  const cached = underPolicies(cluster, rollout);
  if (typeof all === 'string' || all.length === 0) return cached;
  const name = { name: rollout.metadata.namespace ?? '' };
  const selected = cached.inForce?.policies.map(({ metadata }) => metadata.name) ?? [];
  const lostOne = rollout.status?.position && rollout.status.policies?.some((each) => !selected.includes(each));
  if (!lostOne && cluster.get(NAMESPACES, name)) return cached;
  await cluster.refresh(NAMESPACES, name);
  return underPolicies(cluster, rollout);
}
