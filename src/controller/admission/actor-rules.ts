import { COMMANDS } from '../../core/api/attributions.js';
import { BYPASS, REQUESTED_BY, WORKLOAD_TYPE } from '../../core/api/keys.js';
import { GROUP, ROLLOUTS, VERSION } from '../../core/api/rollout.js';
import { annotationOf, anyOf, changesAnnotation, IS_CONTROLLER } from './cel.js';

// Each kind has two webhooks with one handler. The first fails closed, and sees only writes that name an actor
// themselves. The second notes who makes a request, and fails open: an abort or a bypass must work with no replica up.

const record = annotationOf('object', REQUESTED_BY);
const isBelieved = `${record}.contains(oldObject.metadata.uid)`;
const writesRecord = `${isBelieved} && ${changesAnnotation(REQUESTED_BY)}`;

const changesStatus = (field: string): string => `object.?status.?${field} != oldObject.?status.?${field}`;
const hasStatus = (field: string): string => `object.?status.?${field}.hasValue()`;
const namesActors = (object: string): string => `${object}.?status.?history.orValue([]).exists(each, has(each.actors))`;

function onRollout(ofMetadata: string[], ofStatus: string[]): object[] {
  const expression = `request.?subResource.orValue('') == '' ? ${anyOf(...ofMetadata)} : ${anyOf(...ofStatus)} && !(${IS_CONTROLLER})`;
  return [{ name: 'concerns-actors', expression }];
}

export const ROLLOUT_ACTOR_RULES = [
  {
    apiGroups: [GROUP],
    apiVersions: [VERSION],
    resources: [ROLLOUTS.plural, `${ROLLOUTS.plural}/status`],
    operations: ['UPDATE'],
  },
];

export const NAMES_ACTOR = onRollout(
  [writesRecord],
  [
    `${hasStatus('requestedBy')} && ${changesStatus('requestedBy')}`,
    `${hasStatus('actors')} && (${changesStatus('actors')} || ${changesStatus('position.?revision')})`,
    `${namesActors('object')} && ${changesStatus('history')}`,
  ],
);

export const STEERS = onRollout([...COMMANDS, REQUESTED_BY].map(changesAnnotation), [
  ...['canaryStatus', 'blueGreenStatus', 'actors'].map(changesStatus),
  `${namesActors('oldObject')} && ${changesStatus('history')}`,
]);

// A record may have been written while the workload lacked the label by which these webhooks select.
const gainsLabel = `!oldObject.metadata.?labels[?'${WORKLOAD_TYPE}'].hasValue()`;

export const NAMES_BYPASS_ACTOR = [
  { name: 'names-actor', expression: `${isBelieved} && (${changesAnnotation(REQUESTED_BY)} || ${gainsLabel})` },
];

const bypassed = `${annotationOf('object', BYPASS)} == 'true'`;
const underBypass = [BYPASS, REQUESTED_BY]
  .map(changesAnnotation)
  .concat('object.spec.?template != oldObject.spec.?template');

export const USES_BYPASS = [
  { name: 'concerns-bypass', expression: `${bypassed} ? ${anyOf(...underBypass)} : ${record} != ''` },
];
