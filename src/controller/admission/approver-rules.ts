import {
  ABORT,
  BYPASS,
  IN_PROGRESS,
  OWNER,
  POLICY_PREFIX,
  SHARED_ROUTE,
  STABLE_REVISION,
} from '../../core/api/keys.js';
import { ROLLOUT_POLICIES, type RolloutPolicy } from '../../core/api/policy.js';
import { ROLLOUTS } from '../../core/api/rollout.js';
import { WORKLOAD_TYPES } from '../../core/api/workload-kinds.js';
import { byName, groupOf } from '../../core/objects/object.js';
import { GUARDED_ANNOTATIONS } from '../../core/policy/guarded-rollout.js';
import { limitErrors } from '../../core/policy/validate.js';
import { annotationOf, anyOf, changesAnnotation, IS_CONTROLLER, IS_OWN_WRITE } from './cel.js';
import { touchesHold, updatesOf } from './hold-rules.js';

// Each kind has two webhooks with one handler. The first fails open, and sees every write that could let a revision
// through. The second fails closed, and sees only those of them that a policy leaves to someone else. So with no
// replica up, an approver's write passes and any other is refused.

interface Condition {
  name: string;
  expression: string;
}

export interface GuardedKind {
  /** Of the webhook that fails open. The other has "guard-" in front. */
  name: string;
  rules: object[];
  /** Whether a write could let a revision through. */
  mayLetThrough: string;
  /** The names of the object's policies, as the controller has noted them on it. */
  policies: string;
}

const isDeletion = "request.operation == 'DELETE'";
const differs = (path: string): string => `object.${path} != oldObject.${path}`;
const labelsOf = (object: string): string => `${object}.metadata.?labels.orValue({})`;
const policyLabels = `${labelsOf('oldObject')}.filter(key, key.startsWith('${POLICY_PREFIX}'))`;
const isBypassed = (object: string): string => `${annotationOf(object, BYPASS)} == 'true'`;
const isHeld = `${annotationOf('oldObject', IN_PROGRESS)} != ''`;

const ofRollout = anyOf(
  ...['?status', '?spec', 'metadata.?labels'].map(differs),
  ...[...Object.keys(GUARDED_ANNOTATIONS), SHARED_ROUTE].map((key) => differs(`metadata.?annotations[?'${key}']`)),
  `((object.spec.?disabled.orValue(false) || has(object.metadata.deletionTimestamp)) && ${changesAnnotation(ABORT)})`,
);

const ofWorkload = anyOf(
  isBypassed('object'),
  differs(`metadata.?labels[?'${STABLE_REVISION}']`),
  `${policyLabels}.exists(key, !(key in ${labelsOf('object')}))`,
  `(${isHeld} && ${anyOf(IS_OWN_WRITE, touchesHold)})`,
);

export const GUARDED_ROLLOUTS: GuardedKind = {
  name: 'approvers',
  rules: [...updatesOf([ROLLOUTS], '', ['UPDATE', 'DELETE']), ...updatesOf([ROLLOUTS], '/status')],
  mayLetThrough: anyOf(isDeletion, ofRollout),
  policies: 'oldObject.?status.?policies.orValue([])',
};

export const GUARDED_WORKLOADS: GuardedKind = {
  name: 'workload-approvers',
  rules: updatesOf(WORKLOAD_TYPES, '', ['UPDATE', 'DELETE']),
  mayLetThrough: `!(${isBypassed('oldObject')}) && (${isDeletion} ? ${isHeld} : ${ofWorkload})`,
  policies: `${policyLabels}.map(key, key.substring(${POLICY_PREFIX.length}))`,
};

/** For a canary Deployment, whose template cannot be changed with no replica up in any case. */
export const CANARY_CONDITIONS = [
  { name: 'changes-pods', expression: anyOf(differs('spec.template'), differs(`metadata.?labels[?'${OWNER}']`)) },
];

export function openConditions({ mayLetThrough }: GuardedKind): Condition[] {
  return [{ name: 'may-let-through', expression: `!(${IS_CONTROLLER}) && ${mayLetThrough}` }];
}

/** Whoever may delete a policy is not stopped by it while no replica is up. */
export function closedConditions({ mayLetThrough, policies }: GuardedKind): Condition[] {
  const mayDeletePolicies = `authorizer.group('${groupOf(ROLLOUT_POLICIES)}').resource('${ROLLOUT_POLICIES.plural}').check('delete').allowed()`;
  const expression = `size(${policies}) > 0 && !(${IS_CONTROLLER}) && ${mayLetThrough} && !${mayDeletePolicies}`;
  return [{ name: 'may-let-through', expression }];
}

export const NO_APPROVER = 'no-approver';
const ANYONE = '*';

function subjectsOf(policy: RolloutPolicy): string[] {
  const { approvers } = policy.spec;
  if (!approvers) return [ANYONE];
  // A name that CEL cannot spell must not keep the other policies' approvers out.
  if (limitErrors(policy).length > 0) return [];
  const { groups = [], users = [] } = approvers;
  return [...groups.map((name) => `group:${name}`), ...users.map((name) => `user:${name}`)];
}

/**
 * The condition that the controller adds to a webhook that fails closed. Without it, or for a policy that it does not
 * name, nobody counts as an approver. Such JSON is a CEL literal.
 */
export function noApproverCondition(kind: GuardedKind, policies: RolloutPolicy[]): Condition | undefined {
  if (policies.length === 0) return undefined;
  const subjects = JSON.stringify(
    Object.fromEntries(byName(policies).map((each) => [each.metadata.name, subjectsOf(each)])),
  );
  const isUser = anyOf(
    `subject == '${ANYONE}'`,
    "subject == 'user:' + request.userInfo.username",
    "request.userInfo.?groups.orValue([]).exists(group, subject == 'group:' + group)",
  );
  const expression = `${kind.policies}.exists(policy, !${subjects}[?policy].orValue([]).exists(subject, ${isUser}))`;
  return { name: NO_APPROVER, expression };
}
