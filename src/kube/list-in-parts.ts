import { unlessCode } from '../core/objects/api-error.js';
import type { ResourceType } from '../core/objects/object.js';
import { PAGE_SIZE, type KubeClient, type ObjectList, type Scope } from './client.js';

/** A request costs about as much as reading this many objects. */
const OBJECTS_PER_REQUEST = 20;

interface Parts {
  namespace?: string;
  narrow: () => Scope[];
  signal: AbortSignal;
}

/**
 * Lets the API server filter a large collection. The result has a version from before its first part, so a watch from
 * there misses nothing. Undefined if listing everything is cheaper, or if the server refuses a selector.
 */
export async function listInParts<T>(
  client: KubeClient,
  type: ResourceType,
  { namespace, narrow, signal }: Parts,
  list: (scope: Scope) => Promise<ObjectList<T>>,
): Promise<ObjectList<T> | undefined> {
  const { count, resourceVersion } = await client.count(type, namespace);
  const scopes = narrow()
    .map((scope) => ({ ...scope, namespace: scope.namespace ?? namespace }))
    .filter((scope) => namespace === undefined || scope.namespace === namespace);
  if (count <= PAGE_SIZE + OBJECTS_PER_REQUEST * scopes.length) return undefined;
  const lists: T[][] = [];
  for (const scope of scopes) {
    signal.throwIfAborted();
    const part = await unlessCode(400, list(scope));
    if (!part) return undefined;
    lists.push(part.items);
  }
  return { items: lists.flat(), resourceVersion };
}
