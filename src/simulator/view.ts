import { sameJson } from '../core/objects/json.js';
import type { Kind, KubeObject, ObjectName } from '../core/objects/object.js';
import { ObjectMap } from './object-map.js';
import type { Change, Store } from './store.js';

/** How late a watcher learns of a change to each kind, in ms. */
export type Lags = (kind: string) => number;

/** The store as a watcher with a cache sees it. */
export class LaggingView extends ObjectMap {
  private inTransit: { due: number; change: Change }[] = [];
  private nextArrival = Infinity;
  /** How many of the store's changes have been sent to this watcher. */
  private sent: number;

  constructor(
    private readonly store: Store,
    private readonly lags: Lags,
  ) {
    super();
    this.sent = store.changes.length;
    for (const object of store.all()) this.ofKind(object).set(object.metadata, object, this.sent);
  }

  /** When the next change arrives. */
  get due(): number {
    for (let change; (change = this.store.changes[this.sent]); this.sent++) {
      const due = change.at + this.lags(change.object.kind);
      this.inTransit.push({ due, change });
      this.nextArrival = Math.min(this.nextArrival, due);
    }
    return this.nextArrival;
  }

  /** Takes in the changes that have arrived, and returns their objects. One that has other labels now comes as it was, too. */
  advance(now: number): KubeObject[] {
    if (this.due > now) return [];
    const arrived = this.inTransit.filter(({ due }) => due <= now).map(({ change }) => change);
    this.inTransit = this.inTransit.filter(({ due }) => due > now);
    this.nextArrival = this.inTransit.reduce((first, { due }) => Math.min(first, due), Infinity);
    for (const { object, version, gone } of arrived)
      this.ofKind(object).set(object.metadata, gone ? undefined : object, version);
    return arrived.flatMap(({ object, previous }) =>
      previous && !sameJson(previous.metadata.labels, object.metadata.labels) ? [object, previous] : [object],
    );
  }

  /** Reads one object from the store. Older changes to it that are still in transit will be ignored. */
  refresh(type: Kind, name: ObjectName): void {
    this.ofKind(type).set(name, this.store.get(type, name), this.store.changes.length + 1);
  }
}
