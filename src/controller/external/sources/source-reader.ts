import type { Reading } from '../../../core/analysis/reading.js';
import type { ObjectName } from '../../../core/objects/object.js';
import type { Measure } from '../../../core/release/external-calls.js';
import { FairQueue } from '../fair-queue.js';
import { RateLimited } from './rate-limit.js';
import type { SourceClient } from './source-type.js';
import type { ConfiguredSources } from './sources.js';

/** What one namespace may take of a source's concurrent queries. */
const NAMESPACE_SHARE = 0.75;

/** The queries to one source. While it asks for a wait they fail at once, and the next window asks again. */
class SourceQueue {
  readonly #queue: FairQueue;
  /** By namespace, so that a query which always draws a refusal cannot turn the source off for others. */
  readonly #waits = new Map<string | undefined, { error: RateLimited; until: number }>();

  constructor(
    total: number,
    private readonly signal: AbortSignal,
  ) {
    this.#queue = new FairQueue({ total, perNamespace: Math.max(1, Math.floor(total * NAMESPACE_SHARE)) }, signal);
  }

  run<T>(owner: ObjectName, query: (signal: AbortSignal) => Promise<T>): Promise<T> {
    return this.#queue.run(owner, async () => {
      const wait = this.#waits.get(owner.namespace);
      if (wait && performance.now() < wait.until) throw wait.error;
      this.#waits.delete(owner.namespace);
      try {
        return await query(this.signal);
      } catch (error) {
        if (error instanceof RateLimited)
          this.#waits.set(owner.namespace, { error, until: performance.now() + error.seconds * 1000 });
        throw error;
      }
    });
  }
}

/** Answers measurements until `signal` aborts. Each source has a queue of its own, so a slow one holds up no other. */
export class SourceReader {
  readonly #queues = new Map<SourceClient, SourceQueue>();

  constructor(
    private readonly sources: ConfiguredSources,
    private readonly signal: AbortSignal,
  ) {}

  /** One reading for each check, from a source that the owner's namespace may use. Never rejects. */
  async read(owner: ObjectName, call: Measure): Promise<Reading[]> {
    const client = this.sources.find(call.source, owner.namespace ?? '');
    if (typeof client === 'string') return call.checks.map(() => ({ kind: 'sourceError', detail: client }));
    const queue = this.#queues.get(client) ?? new SourceQueue(client.maxConcurrentQueries, this.signal);
    this.#queues.set(client, queue);
    const readings = await client.read(call, (query) => queue.run(owner, query));
    return readings.map((reading) =>
      reading.kind === 'sourceError' && call.source
        ? { ...reading, detail: `source ${call.source}: ${reading.detail}` }
        : reading,
    );
  }
}
