import type { KubeObject, ObjectName, ResourceType } from '../core/objects/object.js';
import { ObjectMap } from './object-map.js';
import type { Change, Store } from './store.js';

/** How late a watcher learns of a change to each kind, in ms. */
export type Lags = (kind: string) => number;

/** The store as a watcher with a cache sees it. */
export class LaggingView {
  private readonly known = new ObjectMap<{ version: number; object: KubeObject | undefined }>();
  private inTransit: { due: number; change: Change }[] = [];
  private read: number;

  constructor(
    private readonly store: Store,
    private readonly lags: Lags,
  ) {
    this.read = store.changes.length;
    for (const object of store.all()) this.known.set(object, object.metadata, { version: this.read, object });
  }

  /** When the next change arrives. */
  get due(): number {
    for (const change of this.store.changes.slice(this.read))
      this.inTransit.push({ due: change.at + this.lags(change.object.kind), change });
    this.read = this.store.changes.length;
    return this.inTransit.reduce((first, { due }) => Math.min(first, due), Infinity);
  }

  /** Takes in the changes that have arrived, and returns their objects. */
  advance(now: number): KubeObject[] {
    if (this.due > now) return [];
    const arrived = this.inTransit.filter(({ due }) => due <= now).map(({ change }) => change);
    this.inTransit = this.inTransit.filter(({ due }) => due > now);
    for (const { object, version, gone } of arrived) {
      if (version > (this.known.get(object, object.metadata)?.version ?? 0)) {
        this.known.set(object, object.metadata, { version, object: gone ? undefined : object });
      }
    }
    return arrived.map(({ object }) => object);
  }

  refresh(type: ResourceType, name: ObjectName): void {
    this.known.set(type, name, { version: this.store.changes.length, object: this.store.get(type, name) });
  }

  get<T extends KubeObject>(type: ResourceType<T>, name: ObjectName): T | undefined {
    return this.known.get(type, name)?.object as T | undefined;
  }

  list<T extends KubeObject>(type: ResourceType<T>): T[] {
    return this.known
      .ofType(type)
      .map(({ object }) => object as T | undefined)
      .filter((object) => object !== undefined);
  }
}
