import jsonPatch from 'fast-json-patch';
import { ApiError, messageOf } from './api-error.js';
import { copy, isRecord } from './json.js';
import type { KubeObject } from './object.js';
import type { Patch } from './write.js';

/** RFC 7386. What the patch leaves alone is shared with `target`. */
function merge(target: unknown, patch: unknown): unknown {
  if (!isRecord(patch)) return copy(patch);
  const merged = isRecord(target) ? { ...target } : {};
  for (const key in patch) {
    // An assignment to this key would change the prototype. No Kubernetes object has such a field.
    if (key === '__proto__') continue;
    if (patch[key] === null) Reflect.deleteProperty(merged, key);
    else if (patch[key] !== undefined) merged[key] = merge(merged[key], patch[key]);
  }
  return merged;
}

export function applyPatch(object: KubeObject, patch: Patch): KubeObject {
  if (patch.type === 'merge') return merge(object, patch.body) as KubeObject;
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
