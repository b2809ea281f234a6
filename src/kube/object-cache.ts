import { sameJson } from '../core/objects/json.js';
import type { KubeObject, ObjectName } from '../core/objects/object.js';
import type { ObjectList, WatchEvent } from './client.js';
import { IndexedMap } from './indexed-map.js';

/** Longer than a watch can lag before its deadline forces a relist. */
const TOMBSTONE_MS = 10 * 60_000;

/** A difference in what readers see. For an object that is gone, both are its last state. */
export interface Change<T> {
  object: T;
  previous: T | undefined;
}

/** What the watch has shown, overlaid with what our own writes and live reads have shown since. */
export class ObjectCache<T extends KubeObject> {
  #observed = new Map<string, T>();
  #observedVersion = 0;
  /** Objects that are newer than anything the watch has shown. */
  #ahead = new Map<string, T>();
  /** When each uid was recorded as gone, oldest first. */
  readonly #tombstones = new Map<string, number>();
  /** What was recorded while a list is in flight. It may be newer than the list, so it is recorded again afterwards. */
  #replays: (() => void)[] | undefined;
  /** What readers see, by `keyOf`. */
  readonly visible: IndexedMap<T>;

  constructor(indexKeys: (object: T) => string[]) {
    this.visible = new IndexedMap(indexKeys);
  }

  record(object: T): Change<T>[] {
    this.#replays?.push(this.record.bind(this, object));
    const key = keyOf(object.metadata);
    const version = versionOf(object);
    if (version > this.#observedVersion) {
      if (version >= versionOf(this.#ahead.get(key))) this.#ahead.set(key, object);
    } else if (version === versionOf(this.#observed.get(key))) {
      this.#observed.set(key, object);
    }
    return this.#refresh(key);
  }

  recordGone(name: ObjectName, uid: string): Change<T>[] {
    this.#replays?.push(this.recordGone.bind(this, name, uid));
    const now = performance.now();
    for (const [oldUid, since] of this.#tombstones) {
      if (now - since < TOMBSTONE_MS) break;
      this.#tombstones.delete(oldUid);
    }
    this.#tombstones.set(uid, now);
    return this.#refresh(keyOf(name));
  }

  /** For an object from a separate list. If the watch has shown it, that version stays, since the watch keeps it current. */
  addIfAbsent(object: T): void {
    this.#replays?.push(this.addIfAbsent.bind(this, object));
    const key = keyOf(object.metadata);
    if (!this.#observed.has(key)) this.#observed.set(key, object);
    this.#refresh(key);
  }

  drop(name: ObjectName): void {
    const key = keyOf(name);
    this.#observed.delete(key);
    this.#ahead.delete(key);
    this.#refresh(key);
  }

  observe({ type, object }: WatchEvent<T>): Change<T>[] {
    this.#observedVersion = versionOf(object);
    if (type === 'BOOKMARK') return [];
    const key = keyOf(object.metadata);
    if (type === 'DELETED') this.#observed.delete(key);
    else this.#observed.set(key, object);
    if (versionOf(this.#ahead.get(key)) <= this.#observedVersion) this.#ahead.delete(key);
    return this.#refresh(key);
  }

  beginList(): void {
    this.#replays = [];
  }

  /**
   * A list replaces all that was known when it began, even with lower versions, because the server may be a new one.
   * If it was made of several, some items are newer than the version from which the watch goes on.
   */
  endList({ items, resourceVersion }: ObjectList<T>): Change<T>[] {
    const wasVisible = byKey(this.visible.values());
    const replays = this.#replays ?? [];
    this.#replays = undefined;
    this.#observed = byKey(items);
    this.#observedVersion = Number(resourceVersion);
    this.#ahead = byKey(items.filter((item) => versionOf(item) > this.#observedVersion));
    this.#tombstones.clear();
    for (const replay of replays) replay();
    return [...new Set([...wasVisible.keys(), ...this.#observed.keys(), ...this.#ahead.keys()])].flatMap((key) =>
      this.#refresh(key, wasVisible),
    );
  }

  #refresh(key: string, before: Pick<Map<string, T>, 'get'> = this.visible): Change<T>[] {
    const previous = before.get(key);
    const object = this.#ahead.get(key) ?? this.#observed.get(key);
    if (!object || this.#tombstones.has(object.metadata.uid ?? '')) {
      this.visible.delete(key);
      return previous ? [{ object: previous, previous }] : [];
    }
    if (previous && versionOf(previous) === versionOf(object) && sameJson(previous, object)) {
      // Much is worked out once for each object, so the one that readers have seen stays.
      (this.#ahead.has(key) ? this.#ahead : this.#observed).set(key, previous);
      if (this.visible.get(key) !== previous) this.visible.set(key, previous);
      return [];
    }
    this.visible.set(key, object);
    return [{ object, previous }];
  }
}

export function keyOf({ namespace, name }: ObjectName): string {
  return `${namespace ?? ''}/${name}`;
}

function byKey<T extends KubeObject>(objects: T[]): Map<string, T> {
  return new Map(objects.map((object) => [keyOf(object.metadata), object]));
}

function versionOf(object: KubeObject | undefined): number {
  return Number(object?.metadata.resourceVersion ?? 0);
}
