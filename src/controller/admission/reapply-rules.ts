import { GATEWAY_ROUTE_TYPES } from '../../core/api/gateway-routes.js';
import { UNDO_PREFIX } from '../../core/api/keys.js';
import { INGRESSES, SERVICES } from '../../core/objects/kinds.js';
import { groupOf } from '../../core/objects/object.js';
import { SUPPORTED_KINDS } from '../../core/traffic/registry.js';

/** A route's rules are at the same path in every version, so none needs converting. */
function updatesOf(group: string, resource: string): object {
  return { apiGroups: [group], apiVersions: ['*'], resources: [resource], operations: ['UPDATE'], scope: 'Namespaced' };
}

/** The chart adds the kinds that scripts change. Some managed clusters refuse a wildcard. */
export const REAPPLY_RULES = [SERVICES, INGRESSES, ...GATEWAY_ROUTE_TYPES, ...SUPPORTED_KINDS].map((type) =>
  updatesOf(groupOf(type), type.plural),
);

/** For a controller that registers its webhooks itself, and so has no list of the kinds that scripts change. */
export const REAPPLY_TO_ANY_KIND = [updatesOf('*', '*')];

const hasRecord = (object: string): string =>
  `${object}.metadata.?annotations.orValue({}).exists(key, key.startsWith('${UNDO_PREFIX}'))`;

// Kubernetes copies a Service's labels to its endpoints.
export const REAPPLY_CONDITIONS = [
  { name: 'has-record', expression: `${hasRecord('oldObject')} || ${hasRecord('object')}` },
];
