import { CONTROLLER_DEPLOYMENT } from '../../src/cli/retire/retire.js';
import { AUTHORITY_SECRET } from '../../src/controller/admission/authority.js';
import {
  CONFIGURATION,
  CONFIGURATION_TYPES,
  KRUISE_CONFIGURATION,
  MUTATING,
  VALIDATING,
} from '../../src/controller/admission/webhooks.js';
import { LEASE_NAME } from '../../src/controller/options.js';
import { CRDS, ROLLOUT_CRD } from '../../src/core/api/crd.js';
import { GATEWAY_ROUTE_TYPES } from '../../src/core/api/gateway-routes.js';
import { ROLLOUT_POLICIES } from '../../src/core/api/policy.js';
import { GROUP } from '../../src/core/api/rollout.js';
import { groupOf } from '../../src/core/objects/object.js';
import { SUPPORTED_KINDS } from '../../src/core/traffic/registry.js';
import { SCRIPTS_CONFIG_MAP } from '../../src/core/traffic/scripts.js';
import { POLICY_KINDS } from '../../src/core/traffic/service-policies.js';

const READ = ['get', 'list', 'watch'];
const GATEWAY_API = 'gateway.networking.k8s.io';
const ADMISSION = 'admissionregistration.k8s.io';

function allow(group: string, resources: string[], verbs: string[], name?: string): object {
  return { apiGroups: [group], resources, verbs, resourceNames: name === undefined ? undefined : [name] };
}

/** The controller's RBAC rules, by where the chart grants them. */
export const PERMISSIONS = {
  watchedNamespaces: [
    allow(GROUP, ['rollouts', 'trafficroutings'], [...READ, 'patch']),
    allow(GROUP, ['rollouts/status', 'trafficroutings/status'], ['patch']),
    allow('apps', ['deployments'], [...READ, 'create', 'patch', 'delete']),
    allow('apps', ['deployments/status'], ['patch']),
    // OwnerReferencesPermissionEnforcement asks for this before a ReplicaSet may block its Deployment's deletion.
    allow('apps', ['deployments/finalizers'], ['update']),
    allow('apps', ['replicasets'], [...READ, 'create', 'patch', 'delete']),
    allow('apps', ['statefulsets', 'daemonsets'], [...READ, 'patch']),
    allow('apps', ['controllerrevisions'], READ),
    allow('apps.kruise.io', ['clonesets', 'statefulsets', 'daemonsets'], [...READ, 'patch']),
    allow('', ['pods'], [...READ, 'patch', 'delete']),
    allow('', ['services'], [...READ, 'create', 'patch', 'delete']),
    allow('', ['events'], ['list', 'watch', 'create']),
    allow('batch', ['jobs'], [...READ, 'create', 'delete']),
    allow('batch', ['cronjobs'], READ),
    allow('autoscaling', ['horizontalpodautoscalers'], READ),
    allow('policy', ['poddisruptionbudgets'], READ),
    allow('discovery.k8s.io', ['endpointslices'], READ),
    allow(
      GATEWAY_API,
      GATEWAY_ROUTE_TYPES.map(({ plural }) => plural),
      [...READ, 'patch'],
    ),
    allow('networking.k8s.io', ['ingresses'], [...READ, 'create', 'patch', 'delete']),
    ...SUPPORTED_KINDS.map((type) => allow(groupOf(type), [type.plural], [...READ, 'patch'])),
    // OpenShift asks for it at every update of a Route that has an externalCertificate.
    allow('route.openshift.io', ['routes/custom-host'], ['create']),
    ...POLICY_KINDS.flatMap(({ types }) => types.slice(0, 1)).map((type) => allow(groupOf(type), [type.plural], READ)),
  ],
  ownNamespace: [
    // RBAC cannot limit a create by name.
    allow('coordination.k8s.io', ['leases'], ['create']),
    allow('coordination.k8s.io', ['leases'], ['get', 'patch', 'delete'], LEASE_NAME),
    allow('', ['configmaps'], READ, SCRIPTS_CONFIG_MAP),
    allow('', ['secrets'], ['create']),
    allow('', ['secrets'], [...READ, 'patch', 'delete'], AUTHORITY_SECRET),
    // The dry run that shows the webhooks to work.
    allow(GROUP, ['rollouts'], ['create']),
    // For `sluice retire`.
    allow('apps', ['deployments'], ['get', 'patch'], CONTROLLER_DEPLOYMENT),
    allow('', ['pods'], ['list']),
  ],
  cluster: [
    allow(
      ADMISSION,
      CONFIGURATION_TYPES.map(({ plural }) => plural),
      [...READ, 'patch'],
      CONFIGURATION.name,
    ),
    allow(ADMISSION, [MUTATING.plural], ['get'], KRUISE_CONFIGURATION.name),
    // To see whether a route's Gateway, which may be in any namespace, can mirror.
    allow(GATEWAY_API, ['gateways', 'gatewayclasses'], ['list']),
    allow(groupOf(ROLLOUT_POLICIES), [ROLLOUT_POLICIES.plural], READ),
    // Policies select by their labels.
    allow('', ['namespaces'], READ),
    // To see the other installs.
    allow(ADMISSION, [VALIDATING.plural], ['list', 'watch']),
    // To set the conversion webhook.
    allow(groupOf(CRDS), [CRDS.plural], [...READ, 'patch'], ROLLOUT_CRD.name),
  ],
};
