import { digest } from './json.js';
import type { KubeObject, ObjectName } from './object.js';

const MAX_LENGTH = 63;

/** Fits a Service name, a label value or an annotation name. Long names that differ anywhere stay distinct. */
export function fitName(base: string, suffix = ''): string {
  if (base.length + suffix.length <= MAX_LENGTH) return base + suffix;
  const tail = `-${digest(base, 8)}${suffix}`;
  return base.slice(0, MAX_LENGTH - tail.length).replace(/[.-]+$/, '') + tail;
}

export function nameOf({ metadata: { name, namespace } }: KubeObject): ObjectName {
  return { name, namespace };
}

/** How status, logs and Events refer to an object in the Rollout's namespace. */
export function resourceId(type: { kind: string }, name: string): string {
  return `${type.kind}/${name}`;
}

/** Sorted, so that a decision does not depend on the order in which a cache was filled. Ordinals come out in order. */
export function byName<T extends KubeObject>(objects: T[]): T[] {
  return objects.toSorted(
    ({ metadata: a }, { metadata: b }) => a.name.length - b.name.length || (a.name < b.name ? -1 : 1),
  );
}
