import { ROLLOUTS } from '../../core/api/rollout.js';
import { DEPLOYMENTS, PODS, REPLICA_SETS, SERVICES } from '../../core/objects/kinds.js';
import { groupOf, type KubeObject, type ResourceType } from '../../core/objects/object.js';
import { WATCHED_TYPES } from '../../core/reconcile/relations.js';
import { found, someOf, type Check, type Patient } from './check.js';

const SERVICE_ACCOUNT = 'sluice';
const SERVICE_ACCOUNTS: ResourceType = { apiVersion: 'v1', kind: 'ServiceAccount', plural: 'serviceaccounts' };
const STATUS: ResourceType = { ...ROLLOUTS, plural: `${ROLLOUTS.plural}/status` };

type Rights = Record<string, ResourceType[]>;

interface Review extends KubeObject {
  spec: object;
  status?: { allowed: boolean };
}

/** What every install needs. For a kind that only some Rollouts name, their status tells of a missing right. */
const CONTROLLER: Rights = {
  list: WATCHED_TYPES,
  watch: WATCHED_TYPES,
  patch: [ROLLOUTS, STATUS, DEPLOYMENTS, REPLICA_SETS, PODS, SERVICES],
  create: [DEPLOYMENTS, REPLICA_SETS, SERVICES],
  delete: [DEPLOYMENTS, SERVICES, PODS],
};

const OPERATOR: Rights = {
  get: [ROLLOUTS],
  list: [ROLLOUTS, PODS],
  watch: [ROLLOUTS],
  patch: [ROLLOUTS, STATUS],
};

/** The rights that `subject` lacks. With none, those that the caller lacks. */
async function lacking({ client, namespace }: Patient, rights: Rights, subject?: object): Promise<string[]> {
  const kind = subject ? 'SubjectAccessReview' : 'SelfSubjectAccessReview';
  const reviews: ResourceType<Review> = {
    apiVersion: 'authorization.k8s.io/v1',
    kind,
    plural: `${kind.toLowerCase()}s`,
  };
  const ask = async (verb: string, type: ResourceType): Promise<string[]> => {
    const [resource, subresource] = type.plural.split('/');
    const spec = { ...subject, resourceAttributes: { namespace, verb, group: groupOf(type), resource, subresource } };
    const { status } = await client.create(reviews, {
      apiVersion: reviews.apiVersion,
      kind,
      metadata: { name: '' },
      spec,
    });
    return status?.allowed ? [] : [`${verb} ${type.plural}`];
  };
  const asked = Object.entries(rights).flatMap(([verb, types]) => types.map((type) => ask(verb, type)));
  return (await Promise.all(asked)).flat();
}

function scopeOf({ namespace }: Patient): string {
  return namespace ? `in namespace ${namespace}` : 'in every namespace';
}

export const checkControllerRights: Check = async (patient) => {
  const { client, controllerNamespace: namespace } = patient;
  const account = `ServiceAccount ${namespace}/${SERVICE_ACCOUNT}`;
  if (!(await client.get(SERVICE_ACCOUNTS, { namespace, name: SERVICE_ACCOUNT })))
    return found('skipped', `there is no ${account}; if the controller runs elsewhere, give --controller-namespace`);
  const missing = await lacking(patient, CONTROLLER, {
    user: `system:serviceaccount:${namespace}:${SERVICE_ACCOUNT}`,
    groups: ['system:authenticated', 'system:serviceaccounts', `system:serviceaccounts:${namespace}`],
  });
  if (missing.length === 0) return found('ok', `${account} can release ${scopeOf(patient)}`);
  return found('failed', `${account} may not, ${scopeOf(patient)}: ${someOf(missing, 5)}`);
};

export const checkOwnRights: Check = async (patient) => {
  const missing = await lacking(patient, OPERATOR);
  return missing.length === 0
    ? found('ok', `you can follow and steer releases ${scopeOf(patient)}`)
    : found('warning', `you may not, ${scopeOf(patient)}: ${missing.join(', ')}`);
};
