import { BYPASS, IN_PROGRESS, ORIGINAL, WORKLOAD_TYPE } from '../../core/api/keys.js';
import { WORKLOAD_TYPES } from '../../core/api/workload-kinds.js';
import { FIELD_MANAGER } from '../../core/objects/write.js';
import { HELD_FIELDS } from '../../core/workloads/hold-record.js';

/** The workloads whose updates the hold webhook sees. The API server converts other versions to these. */
export const HOLD_RULES = WORKLOAD_TYPES.map(({ apiVersion, plural }) => {
  const [group = '', version = ''] = apiVersion.split('/');
  return { apiGroups: [group], apiVersions: [version], resources: [plural], operations: ['UPDATE'] };
});

function annotation(object: string, key: string): string {
  return `${object}.metadata.?annotations[?'${key}'].orValue('')`;
}

function anyOf(...conditions: string[]): string {
  return `(${conditions.join(' || ')})`;
}

const changes = (field: string): string => `object.spec.?${field} != oldObject.spec.?${field}`;
const changesAnnotation = (key: string): string => `${annotation('object', key)} != ${annotation('oldObject', key)}`;
const hasOriginals = `${annotation('oldObject', ORIGINAL)} != ''`;

const resumesUnderRecreate = `(${hasOriginals} && !object.spec.?paused.orValue(false) && object.spec.?strategy.?type.orValue('') == 'Recreate')`;

const heldFields = [...new Set(HELD_FIELDS.flatMap(({ paths }) => paths.map((path) => path.replace(/\..*/, ''))))];

const touchesHold = anyOf(
  changes('paused'),
  changesAnnotation(IN_PROGRESS),
  `!object.metadata.?labels[?'${WORKLOAD_TYPE}'].hasValue()`,
  `(${hasOriginals} && ${anyOf(...heldFields.map(changes), changesAnnotation(ORIGINAL))})`,
);

// The webhook fails closed, so the API server asks it only about updates that could ship a revision or lift a hold.
export const HOLD_CONDITIONS = [
  // Even a bypass may not resume a Deployment under our Recreate, which would stop all its old pods.
  { name: 'not-bypassed', expression: anyOf(`${annotation('object', BYPASS)} != 'true'`, resumesUnderRecreate) },
  {
    name: 'changes-template-or-hold',
    expression: anyOf(
      changes('template'),
      `(request.?options.?fieldManager.orValue('') != '${FIELD_MANAGER}' && ${touchesHold})`,
    ),
  },
];
