import { ROLLOUT_POLICIES } from '../../core/api/policy.js';
import { ROLLOUTS } from '../../core/api/rollout.js';
import { DEPLOYMENTS, NAMESPACES, PODS, REPLICA_SETS, SERVICES } from '../../core/objects/kinds.js';
import { groupOf, type KubeObject, type ResourceType } from '../../core/objects/object.js';
import { WATCHED_TYPES } from '../../core/reconcile/relations.js';
import { truncatedList } from '../common/truncated-list.js';
import { finding, type Check, type Target } from './check.js';

const SERVICE_ACCOUNT = 'sluice';
const SERVICE_ACCOUNTS: ResourceType = { apiVersion: 'v1', kind: 'ServiceAccount', plural: 'serviceaccounts' };
const statusOf = (type: ResourceType): ResourceType => ({ ...type, plural: `${type.plural}/status` });
const STATUS = statusOf(ROLLOUTS);

type Permissions = Record<string, ResourceType[]>;

interface AccessReview extends KubeObject {
  spec: object;
  status?: { allowed: boolean };
}

/** Every install needs these. If the controller lacks one for another kind, the Rollout's status reports it. */
const CONTROLLER_NEEDS: Permissions = {
  list: WATCHED_TYPES,
  watch: WATCHED_TYPES,
  patch: [ROLLOUTS, STATUS, DEPLOYMENTS, statusOf(DEPLOYMENTS), REPLICA_SETS, PODS, SERVICES],
  create: [DEPLOYMENTS, REPLICA_SETS, SERVICES],
  delete: [DEPLOYMENTS, REPLICA_SETS, SERVICES, PODS],
};

/** In a cluster that has the CRD for policies, no release goes on without these. They are cluster-wide. */
const POLICY_NEEDS: Permissions = { list: [ROLLOUT_POLICIES, NAMESPACES], watch: [ROLLOUT_POLICIES, NAMESPACES] };

/** Only a cluster with the admission plugin OwnerReferencesPermissionEnforcement asks for this. */
const OWNER_REFERENCE_NEEDS: Permissions = {
  update: [{ ...DEPLOYMENTS, plural: `${DEPLOYMENTS.plural}/finalizers` }],
};

const USER_NEEDS: Permissions = {
  get: [ROLLOUTS],
  list: [ROLLOUTS, PODS],
  watch: [ROLLOUTS],
  patch: [ROLLOUTS, STATUS],
};

/** Returns the permissions that `subject` lacks or, with no subject, that the caller lacks. */
async function missingPermissions(target: Target, needs: Permissions, subject?: object): Promise<string[]> {
  const { client, namespace } = target;
  const kind = subject ? 'SubjectAccessReview' : 'SelfSubjectAccessReview';
  const apiVersion = 'authorization.k8s.io/v1';
  const reviews: ResourceType<AccessReview> = { apiVersion, kind, plural: `${kind.toLowerCase()}s` };
  const ask = async (verb: string, type: ResourceType): Promise<string[]> => {
    const [resource, subresource] = type.plural.split('/');
    const spec = { ...subject, resourceAttributes: { namespace, verb, group: groupOf(type), resource, subresource } };
    const { status } = await client.create(reviews, { apiVersion, kind, metadata: { name: '' }, spec });
    return status?.allowed ? [] : [`${verb} ${type.plural}`];
  };
  const asked = Object.entries(needs).flatMap(([verb, types]) => types.map((type) => ask(verb, type)));
  return (await Promise.all(asked)).flat();
}

function describeScope({ namespace }: Target): string {
  return namespace ? `in namespace ${namespace}` : 'in every namespace';
}

export const checkControllerPermissions: Check = async (target) => {
  const { client, controllerNamespace: namespace } = target;
  const account = `ServiceAccount ${namespace}/${SERVICE_ACCOUNT}`;
  if (!(await client.get(SERVICE_ACCOUNTS, { namespace, name: SERVICE_ACCOUNT })))
    return finding('skipped', `there is no ${account}; if the controller runs elsewhere, give --controller-namespace`);
  const subject = {
    user: `system:serviceaccount:${namespace}:${SERVICE_ACCOUNT}`,
    groups: ['system:authenticated', 'system:serviceaccounts', `system:serviceaccounts:${namespace}`],
  };
  const mayNot = (missing: string[]): string =>
    `${account} may not, ${describeScope(target)}: ${truncatedList(missing, 5)}`;
  const missing = await missingPermissions(target, CONTROLLER_NEEDS, subject);
  if (missing.length > 0) return finding('failed', mayNot(missing));
  const hasPolicies = await client.discover(ROLLOUT_POLICIES.apiVersion, ROLLOUT_POLICIES.kind);
  const forPolicies = hasPolicies
    ? await missingPermissions({ ...target, namespace: undefined }, POLICY_NEEDS, subject)
    : [];
  if (forPolicies.length > 0) return finding('failed', `${account} may not, in the cluster: ${forPolicies.join(', ')}`);
  const forOwners = await missingPermissions(target, OWNER_REFERENCE_NEEDS, subject);
  const consequence = 'a cluster that enforces owner references, as OpenShift does, refuses its ReplicaSets';
  if (forOwners.length > 0) return finding('warning', `${mayNot(forOwners)}; ${consequence}`);
  return finding('ok', `${account} can release ${describeScope(target)}`);
};

export const checkUserPermissions: Check = async (target) => {
  const missing = await missingPermissions(target, USER_NEEDS);
  return missing.length === 0
    ? finding('ok', `you can follow and steer releases ${describeScope(target)}`)
    : finding('warning', `you may not, ${describeScope(target)}: ${missing.join(', ')}`);
};
