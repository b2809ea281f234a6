import { hasCode, unlessCode } from '../core/objects/api-error.js';
import type { KubeObject, ObjectName, ResourceType } from '../core/objects/object.js';
import type { KubeClient, ObjectList, Scope, WatchEvent } from './client.js';
import { listInParts } from './list-in-parts.js';
import { keyOf, ObjectCache, type Change } from './object-cache.js';
import { abortWith, backoffMs, pause } from './pause.js';
import { Watch } from './watch.js';

const ABSENT_TYPE_POLL_MS = 2000;
const LONGEST_BACKOFF_MS = 10_000;

export interface InformerOptions<T> {
  scope?: Scope;
  indexKeys?: (object: T) => string[];
  /** Objects that fail it are treated as absent. Once it accepts objects that it refused before, call `backfill`. */
  keep?: (object: T) => boolean;
  /** Scopes that between them hold all that `keep` accepts. The watch still sees every object. */
  narrow?: () => Scope[];
  trim?: (object: T) => T;
  /** Called when what the cache gives has changed, so at once for a write, and not when the watch repeats it. */
  onChange: (object: T, previous: T | undefined) => void;
  onError: (error: unknown) => void;
}

/** Keeps a cache of all objects of one type in step with the API server. */
export class Informer<T extends KubeObject> {
  readonly #cache: ObjectCache<T>;
  /** Aborting it ends the current list and watch, and the informer lists again. */
  #attempt = new AbortController();
  #watch: Watch<T> | undefined;
  #failures = 0;
  #stopped = false;
  /** For each backfill under way, the uids deleted since it began, which its list must not bring back. */
  readonly #deletedDuringBackfills = new Set<Set<string | undefined>>();
  #synced = false;
  #lastError: Error | undefined;
  readonly #awaitingError: ((error: Error) => void)[] = [];
  #started: Promise<void> | undefined;
  readonly #awaitingSync: (() => void)[] = [];

  constructor(
    private readonly client: KubeClient,
    private readonly type: ResourceType<T>,
    private readonly options: InformerOptions<T>,
  ) {
    this.#cache = new ObjectCache((object) => this.#catching(() => options.indexKeys?.(object)) ?? []);
  }

  /** Resolves on the first sync, or when stopped before it. A type that the server lacks syncs as empty. */
  start(): Promise<void> {
    this.#started ??= new Promise((resolve) => {
      this.#awaitingSync.push(resolve);
      void this.#run().then(resolve);
    });
    return this.#started;
  }

  /** Like `start`, but rejects if an attempt to list fails before the first sync. The informer goes on trying. */
  startOrFail(): Promise<void> {
    if (this.#synced) return Promise.resolve();
    if (this.#lastError) return Promise.reject(this.#lastError);
    return new Promise((resolve, reject) => {
      this.#awaitingError.push(reject);
      void this.start().then(resolve);
    });
  }

  /** Resolves when the cache is no older than the server was at this call, or when stopped before that. */
  resync(): Promise<void> {
    if (this.#stopped) return Promise.resolve();
    this.#attempt.abort();
    return new Promise((resolve) => this.#awaitingSync.push(resolve));
  }

  stop(): void {
    this.#stopped = true;
    this.#attempt.abort();
    this.#onSynced();
  }

  get(name: ObjectName): T | undefined {
    return this.#cache.visible.get(keyOf(name));
  }

  byIndex(key: string): T[] {
    return this.#cache.visible.byIndex(key);
  }

  list(): T[] {
    return this.#cache.visible.values();
  }

  /** Stores the answer to a write or a live read. The cache is never older than it from then on. */
  record(object: T): void {
    this.#report(this.#cache.record(this.#trimmed(object)));
    this.#watch?.expect(object);
  }

  /** For a watch whose connection may be dead. It goes on from its last version. */
  reopenWatch(): void {
    this.#watch?.reopen();
  }

  /** Lists the objects in `scope`, and adds those that `keep` refused before. */
  async backfill(scope: Scope): Promise<void> {
    const deleted = new Set<string | undefined>();
    this.#deletedDuringBackfills.add(deleted);
    try {
      const { items } = await this.#listKept(scope);
      for (const object of items) if (!deleted.has(object.metadata.uid)) this.#cache.addIfAbsent(object);
    } finally {
      this.#deletedDuringBackfills.delete(deleted);
    }
  }

  /** Drops the objects under an index key that `keep` no longer wants. */
  sweep(key: string): void {
    for (const object of this.byIndex(key)) if (!this.#keeps(object)) this.#cache.drop(object.metadata);
  }

  /** Hides an object that is known to be gone, ahead of the watch. */
  recordGone(name: ObjectName, uid: string | undefined): void {
    if (uid !== undefined) this.#report(this.#cache.recordGone(name, uid));
  }

  async #run(): Promise<void> {
    // A changed kubeconfig brings a new connection; only a closed client is left with an ended one.
    while (!this.#stopped && !this.client.connectionEnded.aborted) {
      const attempt = (this.#attempt = new AbortController());
      const unlink = abortWith(attempt, [this.client.connectionEnded]);
      try {
        await this.#listAndWatch(attempt.signal);
      } catch (error) {
        if (!attempt.signal.aborted) await this.#recover(error, attempt.signal);
      }
      unlink();
    }
  }

  async #listAndWatch(signal: AbortSignal): Promise<void> {
    const watch = (this.#watch = this.#newWatch(signal));
    this.#cache.beginList();
    const list = await unlessCode(404, this.#listAll(signal));
    signal.throwIfAborted();
    this.#report(this.#cache.endList(list ?? { items: [], resourceVersion: '0' }));
    this.#onSynced();
    if (list) await watch.run(list.resourceVersion, signal);
    else await pause(ABSENT_TYPE_POLL_MS, signal);
  }

  async #listAll(signal: AbortSignal): Promise<ObjectList<T>> {
    const { scope, narrow } = this.options;
    const parts =
      narrow &&
      (await listInParts(this.client, this.type, { ...scope, narrow, signal }, (part) => this.#listKept(part)));
    return parts ?? this.#listKept(scope);
  }

  #listKept(scope: Scope | undefined): Promise<ObjectList<T>> {
    return this.client.list(this.type, scope, (object) => this.#trimmedIfKept(object));
  }

  #newWatch(signal: AbortSignal): Watch<T> {
    const { scope, onError } = this.options;
    const onHealthy = (): void => {
      this.#failures = 0;
    };
    const backOff = (): Promise<void> => this.#backOff(signal);
    return new Watch(this.client, this.type, { scope, onError, onHealthy, backOff, onEvent: this.#observe.bind(this) });
  }

  async #recover(error: unknown, signal: AbortSignal): Promise<void> {
    // An expired version and a removed CRD are routine: the next list settles both.
    if (!hasCode(error, 404, 410)) this.options.onError(error);
    this.#lastError = error instanceof Error ? error : new Error(String(error));
    for (const reject of this.#awaitingError.splice(0)) reject(this.#lastError);
    await this.#backOff(signal);
  }

  #backOff(signal: AbortSignal): Promise<void> {
    return pause(backoffMs(++this.#failures, LONGEST_BACKOFF_MS), signal);
  }

  #keeps(object: T): boolean {
    return this.#catching(() => this.options.keep?.(object)) ?? true;
  }

  #trimmed(object: T): T {
    return this.#catching(() => this.options.trim?.(object)) ?? object;
  }

  #trimmedIfKept(object: T): T | undefined {
    return this.#keeps(object) ? this.#trimmed(object) : undefined;
  }

  #observe({ type, object }: WatchEvent<T>): void {
    if (type === 'DELETED') for (const deleted of this.#deletedDuringBackfills) deleted.add(object.metadata.uid);
    const kept = type === 'BOOKMARK' ? object : this.#trimmedIfKept(object);
    this.#report(this.#cache.observe(kept ? { type, object: kept } : { type: 'DELETED', object }));
  }

  #onSynced(): void {
    this.#synced = true;
    this.#awaitingError.length = 0;
    for (const resolve of this.#awaitingSync.splice(0)) resolve();
  }

  #report(changes: Change<T>[]): void {
    for (const { object, previous } of changes) {
      this.#catching(() => {
        this.options.onChange(object, previous);
      });
    }
  }

  /** An error in a caller's callback is reported, and must not end the watch. */
  #catching<R>(callback: () => R): R | undefined {
    try {
      return callback();
    } catch (error) {
      this.options.onError(error);
      return undefined;
    }
  }
}
