import { isRecord, omitWhere } from '../../core/objects/json.js';
import { groupOf, type Kind } from '../../core/objects/object.js';
import { readPath, writePath } from '../../core/objects/paths.js';

/** An object of the user's, of which nothing is known for sure. */
export type Json = Record<string, unknown>;

export const ARGO = 'argoproj.io/v1alpha1';
export const FLAGGER = 'flagger.app/v1beta1';

const SET_BY_SERVER = ['uid', 'resourceVersion', 'generation', 'creationTimestamp', 'managedFields', 'selfLink'];
const SET_BY_TOOLS = [
  'kubectl.kubernetes.io/last-applied-configuration',
  'deployment.kubernetes.io/revision',
  'rollout.argoproj.io/',
  'rollouts.argoproj.io/',
  'argo-rollouts.argoproj.io/',
  'flagger.kubernetes.io/',
];

export function textAt(object: unknown, path: string): string | undefined {
  const value = readPath(object, path);
  return typeof value === 'string' ? value : undefined;
}

export function recordAt(object: unknown, path: string): Json {
  const value = readPath(object, path);
  return isRecord(value) ? value : {};
}

export function recordsAt(object: unknown, path: string): Json[] {
  const value = readPath(object, path);
  return Array.isArray(value) ? value.filter(isRecord) : [];
}

export function isKind(object: Json, { apiVersion, kind }: Kind): boolean {
  return (
    object.kind === kind && groupOf({ apiVersion: textAt(object, 'apiVersion') ?? '' }) === groupOf({ apiVersion })
  );
}

/** Whether a rival's controller made the object, so that it goes when its owner is deleted. */
export function isGenerated(object: Json): boolean {
  return recordsAt(object, 'metadata.ownerReferences').some(
    (owner) =>
      isKind(owner, { apiVersion: ARGO, kind: 'Rollout' }) || isKind(owner, { apiVersion: FLAGGER, kind: 'Canary' }),
  );
}

/** Leaves out what only `kubectl get` prints, and what would tie the object to a rival. */
export function removeLiveFields(object: Json): void {
  delete object.status;
  for (const key of SET_BY_SERVER) writePath(object, ['metadata', key], undefined);
  if (isGenerated(object)) writePath(object, 'metadata.ownerReferences', undefined);
  const annotations = omitWhere(recordAt(object, 'metadata.annotations'), (key) =>
    SET_BY_TOOLS.some((prefix) => key.startsWith(prefix)),
  );
  writePath(object, 'metadata.annotations', Object.keys(annotations).length > 0 ? annotations : undefined);
}

/** A copy with `change` applied to each text, and to each key. */
export function mapTexts(value: unknown, change: (text: string) => string): unknown {
  if (typeof value === 'string') return change(value);
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, change));
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [change(key), mapTexts(member, change)]));
}
