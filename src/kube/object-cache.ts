import type { KubeObject, ObjectName } from '../core/objects/object.js';
import type { ObjectList, WatchEvent } from './client.js';
import { IndexedMap } from './indexed-map.js';

/** Longer than a watch can lag before its deadline forces a relist. */
const TOMBSTONE_MS = 10 * 60_000;

export interface Change<T> {
  object: T;
  previous: T | undefined;
}

/** What the watch has shown, overlaid with what our own writes and live reads have shown since. */
export class ObjectCache<T extends KubeObject> {
  #observed = new Map<string, T>();
  #observedVersion = 0;
  /** Objects that are newer than anything the watch has shown. */
  readonly #ahead = new Map<string, T>();
  /** When each uid was recorded as gone, oldest first. */
  readonly #tombstones = new Map<string, number>();
  /** What was recorded while a list is in flight. It may be newer than the list, so it is recorded again afterwards. */
  #replays: (() => void)[] | undefined;
  /** What readers see, by `keyOf`. */
  readonly visible: IndexedMap<T>;

  constructor(indexKeys: (object: T) => string[]) {
    this.visible = new IndexedMap(indexKeys);
  }

  record(object: T): void {
    this.#replays?.push(this.record.bind(this, object));
    const key = keyOf(object.metadata);
    const version = versionOf(object);
    if (version > this.#observedVersion) {
      if (version >= versionOf(this.#ahead.get(key))) this.#ahead.set(key, object);
    } else if (version === versionOf(this.#observed.get(key))) {
      this.#observed.set(key, object);
    }
    this.#refresh(key);
  }

  recordGone(name: ObjectName, uid: string): void {
    this.#replays?.push(this.recordGone.bind(this, name, uid));
    const now = performance.now();
    for (const [oldUid, since] of this.#tombstones) {
      if (now - since < TOMBSTONE_MS) break;
      this.#tombstones.delete(oldUid);
    }
    this.#tombstones.set(uid, now);
    this.#refresh(keyOf(name));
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
    const previous = this.#observed.get(key);
    if (type === 'DELETED') this.#observed.delete(key);
    else this.#observed.set(key, object);
    if (versionOf(this.#ahead.get(key)) <= this.#observedVersion) this.#ahead.delete(key);
    this.#refresh(key);
    return [{ object, previous }];
  }

  beginList(): void {
    this.#replays = [];
  }

  /** A list replaces all that was known when it began, even with lower versions, because the server may be a new one. */
  endList({ items, resourceVersion }: ObjectList<T>): Change<T>[] {
    const wasObserved = this.#observed;
    const wasVisible = byKey(this.visible.values());
    const replays = this.#replays ?? [];
    this.#replays = undefined;
    this.#observed = byKey(items);
    this.#observedVersion = Number(resourceVersion);
    this.#ahead.clear();
    this.#tombstones.clear();
    for (const replay of replays) replay();

    const changes: Change<T>[] = [];
    for (const key of new Set([...wasObserved.keys(), ...wasVisible.keys(), ...this.#observed.keys()])) {
      this.#refresh(key);
      const listed = this.#observed.get(key);
      if (sameVersion(wasObserved.get(key), listed) && sameVersion(wasVisible.get(key), this.visible.get(key)))
        continue;
      const previous = wasObserved.get(key) ?? wasVisible.get(key);
      const object = listed ?? previous;
      if (object) changes.push({ object, previous });
    }
    return changes;
  }

  #refresh(key: string): void {
    const object = this.#ahead.get(key) ?? this.#observed.get(key);
    if (object && !this.#tombstones.has(object.metadata.uid ?? '')) this.visible.set(key, object);
    else this.visible.delete(key);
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

function sameVersion(a: KubeObject | undefined, b: KubeObject | undefined): boolean {
  return a?.metadata.uid === b?.metadata.uid && versionOf(a) === versionOf(b);
}
