import type { RolloutPolicy } from '../api/policy.js';
import { policyId } from './in-force.js';

/** As the API server has authenticated them. */
export interface User {
  username: string;
  groups: string[];
}

export function hasApprovers({ spec }: RolloutPolicy): boolean {
  return spec.approvers !== undefined;
}

/** The policies of which this user is no approver. Each one's limits hold, so they must be an approver of all. */
export function policiesAgainst(policies: RolloutPolicy[], { username, groups }: User): RolloutPolicy[] {
  return policies.filter(({ spec: { approvers } }) => {
    if (!approvers) return false;
    return !approvers.users?.includes(username) && !approvers.groups?.some((group) => groups.includes(group));
  });
}

/** Such as "the group release-managers or the user ann". */
export function describeApprovers({ spec: { approvers } }: RolloutPolicy): string {
  const { groups = [], users = [] } = approvers ?? {};
  const named = [...groups.map((name) => `the group ${name}`), ...users.map((name) => `the user ${name}`)];
  return new Intl.ListFormat('en', { type: 'disjunction' }).format(named);
}

export function whoMayApprove(policies: RolloutPolicy[]): string {
  return policies
    .filter(hasApprovers)
    .map((policy) => `${policyId(policy.metadata.name)} leaves that to ${describeApprovers(policy)}`)
    .join('; ');
}
