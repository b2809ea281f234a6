import * as z from 'zod';
import { isRecord } from '../../core/objects/json.js';
import type { Path } from '../common/manifests/manifests.js';
import { closest } from './spelling.js';

export interface Schema {
  properties?: Record<string, Schema>;
  items?: Schema;
}

function untypedFields(...names: string[]): Record<string, Schema> {
  return Object.fromEntries(names.map((name) => [name, {}]));
}

const METADATA = untypedFields(
  ...['name', 'generateName', 'namespace', 'labels', 'annotations', 'finalizers', 'ownerReferences', 'managedFields'],
  ...['uid', 'resourceVersion', 'generation', 'selfLink'],
  ...['creationTimestamp', 'deletionTimestamp', 'deletionGracePeriodSeconds'],
);

/** The fields of an object with this spec. */
export function fieldsOf(spec: z.ZodType): Schema {
  const typed = { metadata: { properties: METADATA }, spec: z.toJSONSchema(spec, { io: 'input' }) as Schema };
  return { properties: { ...untypedFields('apiVersion', 'kind', 'status'), ...typed } };
}

/** Searches breadth-first for a field of this name, and returns the path of its parent. */
function parentPathOf(name: string, schema: Schema): string | undefined {
  const queue = [{ at: '', schema }];
  for (const { at, schema: each } of queue) {
    const { properties = {} } = each.items ?? each;
    if (Object.hasOwn(properties, name)) return at;
    queue.push(...Object.entries(properties).map(([key, child]) => ({ at: at ? `${at}.${key}` : key, schema: child })));
  }
  return undefined;
}

function hintFor(name: string, schema: Schema, root: Schema): string {
  const known = Object.keys(schema.properties ?? {});
  const meant = closest(name, known);
  if (meant) return `did you mean "${meant}"?`;
  const parent = parentPathOf(name, schema) ?? parentPathOf(name, root);
  return parent ? `it belongs under ${parent}` : `the fields here are ${known.join(', ')}`;
}

/** Finds the fields that the API server would silently drop, unless the client asked for strict validation. */
export function* unknownFields(
  value: unknown,
  root: Schema,
  schema = root,
  path: Path = [],
): Generator<{ path: Path; cause: string }> {
  const { properties, items } = schema;
  if (Array.isArray(value) && items)
    for (const [index, item] of value.entries()) yield* unknownFields(item, root, items, [...path, index]);
  if (!isRecord(value) || !properties) return;
  for (const [name, member] of Object.entries(value)) {
    if (Object.hasOwn(properties, name)) yield* unknownFields(member, root, properties[name], [...path, name]);
    else yield { path: [...path, name], cause: `unknown field; ${hintFor(name, schema, root)}` };
  }
}
