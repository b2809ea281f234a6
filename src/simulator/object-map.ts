import { typeKey, type ObjectName } from '../core/objects/object.js';

export interface TypeId {
  apiVersion: string;
  kind: string;
}

/** Values by type, namespace and name. */
export class ObjectMap<V> {
  private readonly types = new Map<string, Map<string, V>>();

  get(type: TypeId, { namespace = '', name }: ObjectName): V | undefined {
    return this.bucket(type).get(`${namespace}/${name}`);
  }

  set(type: TypeId, { namespace = '', name }: ObjectName, value: V | undefined): void {
    if (value === undefined) this.bucket(type).delete(`${namespace}/${name}`);
    else this.bucket(type).set(`${namespace}/${name}`, value);
  }

  ofType(type: TypeId): V[] {
    return [...this.bucket(type).values()];
  }

  all(): V[] {
    const values: V[] = [];
    for (const bucket of this.types.values()) values.push(...bucket.values());
    return values;
  }

  private bucket(type: TypeId): Map<string, V> {
    const key = typeKey(type);
    let bucket = this.types.get(key);
    if (!bucket) this.types.set(key, (bucket = new Map<string, V>()));
    return bucket;
  }
}
