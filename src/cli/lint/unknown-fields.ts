import * as z from 'zod';
import { specSchema } from '../../core/api/spec.js';
import { isRecord } from '../../core/objects/json.js';
import type { Path } from '../common/manifests/manifests.js';
import { closest } from './spelling.js';

interface Shape {
  properties?: Record<string, Shape>;
  items?: Shape;
}

function anyOf(...names: string[]): Record<string, Shape> {
  return Object.fromEntries(names.map((name) => [name, {}]));
}

const METADATA = anyOf(
  ...['name', 'generateName', 'namespace', 'labels', 'annotations', 'finalizers', 'ownerReferences', 'managedFields'],
  ...['uid', 'resourceVersion', 'generation', 'selfLink'],
  ...['creationTimestamp', 'deletionTimestamp', 'deletionGracePeriodSeconds'],
);

const ROLLOUT: Shape = {
  properties: {
    ...anyOf('apiVersion', 'kind', 'status'),
    metadata: { properties: METADATA },
    spec: z.toJSONSchema(specSchema, { io: 'input' }) as Shape,
  },
};

/** Where a field of this name is known, at or below `shape`, nearest first. */
function homeOf(name: string, shape: Shape): string | undefined {
  const level = [{ at: '', shape }];
  for (const { at, shape: each } of level) {
    const { properties = {} } = each.items ?? each;
    if (Object.hasOwn(properties, name)) return at;
    level.push(...Object.entries(properties).map(([key, child]) => ({ at: at ? `${at}.${key}` : key, shape: child })));
  }
  return undefined;
}

function advice(name: string, shape: Shape): string {
  const known = Object.keys(shape.properties ?? {});
  const meant = closest(name, known);
  if (meant) return `did you mean "${meant}"?`;
  const home = homeOf(name, shape) ?? homeOf(name, ROLLOUT);
  return home ? `it belongs under ${home}` : `the fields here are ${known.join(', ')}`;
}

/** Without strict validation, the API server drops these in silence. */
export function* unknownFields(
  value: unknown,
  shape = ROLLOUT,
  path: Path = [],
): Generator<{ path: Path; cause: string }> {
  const { properties, items } = shape;
  if (Array.isArray(value) && items)
    for (const [index, item] of value.entries()) yield* unknownFields(item, items, [...path, index]);
  if (!isRecord(value) || !properties) return;
  for (const [name, member] of Object.entries(value)) {
    if (Object.hasOwn(properties, name)) yield* unknownFields(member, properties[name], [...path, name]);
    else yield { path: [...path, name], cause: `unknown field; ${advice(name, shape)}` };
  }
}
