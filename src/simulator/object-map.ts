import type { Kind, KubeObject, ObjectName } from '../core/objects/object.js';

/** The keys under which an index files an object. The function itself names the index, so it must be a constant. */
export type IndexKeys = (object: KubeObject) => string[];

export type Typed<T> = Kind & { shape?: T };
type ByName = Map<string, KubeObject>;

/** The value under `key`, which is an empty map at first. */
function inner<K, V>(outer: Map<string, Map<K, V>>, key: string): Map<K, V> {
  let map = outer.get(key);
  if (!map) outer.set(key, (map = new Map<K, V>()));
  return map;
}

/** The objects of one kind. An index is built when it is first used, and kept up to date from then on. */
class ObjectsOfKind {
  revision = 0;
  private readonly objects: ByName = new Map();
  private readonly versions = new Map<string, number>();
  private readonly indexes = new Map<IndexKeys, Map<string, ByName>>();

  get(name: ObjectName): KubeObject | undefined {
    return this.objects.get(idOf(name));
  }

  /** Stores the object, or removes it if there is none, unless it was last set with a higher `version`. */
  set(name: ObjectName, object: KubeObject | undefined, version: number): void {
    const id = idOf(name);
    if (version < (this.versions.get(id) ?? 0)) return;
    this.versions.set(id, version);
    const before = this.objects.get(id);
    if (before === object) return;
    this.revision++;
    if (object) this.objects.set(id, object);
    else this.objects.delete(id);
    for (const [keysOf, index] of this.indexes) {
      const keys = object ? keysOf(object) : [];
      if (before) for (const key of keysOf(before)) if (!keys.includes(key)) index.get(key)?.delete(id);
      if (object) for (const key of keys) inner(index, key).set(id, object);
    }
  }

  list(): KubeObject[] {
    return [...this.objects.values()];
  }

  find(keysOf: IndexKeys, key: string): KubeObject[] {
    let index = this.indexes.get(keysOf);
    if (!index) {
      this.indexes.set(keysOf, (index = new Map<string, ByName>()));
      for (const [id, object] of this.objects) for (const each of keysOf(object)) inner(index, each).set(id, object);
    }
    const found = index.get(key);
    return found ? [...found.values()] : [];
  }
}

function idOf({ namespace = '', name }: ObjectName): string {
  return `${namespace}/${name}`;
}

/**
 * What the API server and a watcher's cache have in common. Objects are never changed in place, so they can be shared.
 * Each kind is served in one version, and kinds of one name in different API groups are distinct.
 */
export class ObjectMap {
  private readonly byApiVersion = new Map<string, Map<string, ObjectsOfKind>>();
  protected readonly kinds: ObjectsOfKind[] = [];

  get<T extends KubeObject>(type: Typed<T>, name: ObjectName): T | undefined {
    return this.ofKind(type).get(name) as T | undefined;
  }

  list<T extends KubeObject>(type: Typed<T>): T[] {
    return this.ofKind(type).list() as T[];
  }

  find<T extends KubeObject>(type: Typed<T>, keysOf: IndexKeys, key: string): T[] {
    return this.ofKind(type).find(keysOf, key) as T[];
  }

  all(): KubeObject[] {
    return this.kinds.flatMap((objects) => objects.list());
  }

  /** A number that grows whenever an object of one of these kinds changes. */
  revisionOf(types: Kind[]): number {
    return types.reduce((sum, type) => sum + this.ofKind(type).revision, 0);
  }

  protected ofKind({ apiVersion, kind }: Kind): ObjectsOfKind {
    const byKind = inner(this.byApiVersion, apiVersion);
    let objects = byKind.get(kind);
    if (!objects) {
      byKind.set(kind, (objects = new ObjectsOfKind()));
      this.kinds.push(objects);
    }
    return objects;
  }
}
