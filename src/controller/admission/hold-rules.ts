import { BYPASS, IN_PROGRESS, ORIGINAL, WORKLOAD_TYPE } from '../../core/api/keys.js';
import { ADVANCED_STATEFUL_SETS, CLONE_SETS, STATEFUL_SETS, WORKLOAD_TYPES } from '../../core/api/workload-kinds.js';
import { DEPLOYMENTS } from '../../core/objects/kinds.js';
import type { ResourceType } from '../../core/objects/object.js';
import { HELD_FIELDS } from '../../core/workloads/hold-record.js';
import { TIMED_OUT } from '../../core/workloads/progress-condition.js';
import { annotationOf, anyOf, changesAnnotation, IS_OWN_WRITE } from './cel.js';

/** The API server converts other versions to these. */
export function updatesOf(types: ResourceType[], subresource = '', operations = ['UPDATE']): object[] {
  return types.map(({ apiVersion, plural }) => {
    const [group = '', version = ''] = apiVersion.split('/');
    return { apiGroups: [group], apiVersions: [version], resources: [plural + subresource], operations };
  });
}

export const HOLD_RULES = updatesOf(WORKLOAD_TYPES);

/** The kinds that start a pod below their partition on `status.currentRevision`. */
export const REVISION_RULES = updatesOf([STATEFUL_SETS, ADVANCED_STATEFUL_SETS, CLONE_SETS], '/status');

export const PROGRESS_RULES = updatesOf([DEPLOYMENTS], '/status');

export const RESTART_RULES = updatesOf([DEPLOYMENTS]);

const changes = (field: string): string => `object.spec.?${field} != oldObject.spec.?${field}`;
const hasOriginals = `${annotationOf('oldObject', ORIGINAL)} != ''`;

const resumesUnderRecreate = `(${hasOriginals} && !object.spec.?paused.orValue(false) && object.spec.?strategy.?type.orValue('') == 'Recreate')`;

const heldFields = [...new Set(HELD_FIELDS.flatMap(({ paths }) => paths.map((path) => path.replace(/\..*/, ''))))];

export const touchesHold = anyOf(
  changes('paused'),
  changesAnnotation(IN_PROGRESS),
  `!object.metadata.?labels[?'${WORKLOAD_TYPE}'].hasValue()`,
  `(${hasOriginals} && ${anyOf(...heldFields.map(changes), changesAnnotation(ORIGINAL))})`,
);

// The webhook fails closed, so the API server asks it only about updates that could ship a revision or lift a hold.
export const HOLD_CONDITIONS = [
  // Even a bypass may not resume a Deployment under our Recreate, which would stop all its old pods.
  { name: 'not-bypassed', expression: anyOf(`${annotationOf('object', BYPASS)} != 'true'`, resumesUnderRecreate) },
  {
    name: 'changes-template-or-hold',
    expression: anyOf(changes('template'), `(!(${IS_OWN_WRITE}) && ${touchesHold})`),
  },
];

export const RESTART_CONDITIONS = [{ name: 'changes-template', expression: changes('template') }];

const currentRevision = (object: string): string => `${object}.?status.?currentRevision.orValue('')`;

export const REVISION_CONDITIONS = [
  {
    name: 'held',
    expression: `${annotationOf('oldObject', IN_PROGRESS)} != '' && ${annotationOf('oldObject', BYPASS)} != 'true'`,
  },
  { name: 'changes-revision', expression: `${currentRevision('object')} != ${currentRevision('oldObject')}` },
];

export const PROGRESS_CONDITIONS = [
  { name: 'held', expression: `${annotationOf('oldObject', IN_PROGRESS)} != ''` },
  {
    name: 'has-failed',
    expression: `object.?status.?conditions.orValue([]).exists(each, each.?reason.orValue('') == '${TIMED_OUT}')`,
  },
];

export const OWNERSHIP_CONDITIONS = [{ name: 'own-write', expression: IS_OWN_WRITE }];
