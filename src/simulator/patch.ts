import jsonPatch from 'fast-json-patch';
import { ApiError, messageOf } from '../core/objects/api-error.js';
import { copy, isRecord } from '../core/objects/json.js';
import type { KubeObject } from '../core/objects/object.js';
import type { Patch } from '../core/objects/write.js';

function merge(target: unknown, patch: unknown): unknown {
  if (!isRecord(patch)) return patch;
  const base = isRecord(target) ? target : {};
  const merged = Object.entries({ ...base, ...patch })
    .filter(([, value]) => value !== null)
    .map(([key, value]) => [key, Object.hasOwn(patch, key) ? merge(base[key], value) : value]);
  return Object.fromEntries(merged);
}

export function applyPatch(object: KubeObject, patch: Patch): KubeObject {
  if (patch.type === 'merge') return merge(object, copy(patch.body)) as KubeObject;
  // The API server lets a test for null pass where there is no value.
  const operations = patch.body.filter(
    ({ op, path, value }) => op !== 'test' || value !== null || jsonPatch.getValueByPointer(object, path) !== undefined,
  );
  try {
    return jsonPatch.applyPatch(copy(object), operations as jsonPatch.Operation[], true).newDocument;
  } catch (error) {
    throw new ApiError(422, 'Invalid', messageOf(error).split('\n')[0] ?? '');
  }
}
