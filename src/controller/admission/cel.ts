import { CRDS, ROLLOUT_CRD } from '../../core/api/crd.js';
import { groupOf } from '../../core/objects/object.js';
import { FIELD_MANAGER } from '../../core/objects/write.js';

// Pieces of the webhooks' match conditions.

export function annotationOf(object: string, key: string): string {
  return `${object}.metadata.?annotations[?'${key}'].orValue('')`;
}

export function changesAnnotation(key: string): string {
  return `${annotationOf('object', key)} != ${annotationOf('oldObject', key)}`;
}

export function anyOf(...conditions: string[]): string {
  return `(${conditions.join(' || ')})`;
}

export const IS_OWN_WRITE = `request.?options.?fieldManager.orValue('') == '${FIELD_MANAGER}'`;

// Anyone can give our field manager's name, but only an administrator or the controller may also change our CRD.
const mayChangeCrd = `authorizer.group('${groupOf(CRDS)}').resource('${CRDS.plural}').name('${ROLLOUT_CRD.name}').check('patch').allowed()`;
export const IS_CONTROLLER = `${IS_OWN_WRITE} && ${mayChangeCrd}`;
