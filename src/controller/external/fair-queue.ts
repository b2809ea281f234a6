import PQueue from 'p-queue';
import type { ObjectName } from '../../core/objects/object.js';

type Task<T> = () => Promise<T>;

/** A queue for each key, which exists only while it has work. */
export class KeyedQueues {
  readonly #queues = new Map<string, PQueue>();

  constructor(private readonly concurrency: number) {}

  /** How many of the key's tasks have not started. */
  waiting(key: string): number {
    return this.#queues.get(key)?.size ?? 0;
  }

  run<T>(key: string, task: Task<T>): Promise<T> {
    const queue =
      this.#queues.get(key) ?? new PQueue({ concurrency: this.concurrency }).on('idle', () => this.#queues.delete(key));
    this.#queues.set(key, queue);
    return queue.add(task);
  }
}

/** How many tasks may run at once. */
export interface Limits {
  total: number;
  perNamespace: number;
}

/**
 * Runs tasks in turns. A task waits behind its owner's earlier ones, then in its namespace's queue, and last in the
 * queue that all share. Each lets only a few through, so nobody waits behind the whole of another's backlog.
 */
export class FairQueue {
  readonly #owners = new KeyedQueues(1);
  readonly #namespaces: KeyedQueues;
  readonly #shared: PQueue;

  constructor(
    { total, perNamespace }: Limits,
    /** Once it has aborted, tasks are rejected instead of started. */
    private readonly signal: AbortSignal,
  ) {
    this.#namespaces = new KeyedQueues(perNamespace);
    this.#shared = new PQueue({ concurrency: total });
  }

  run<T>({ namespace = '', name }: ObjectName, task: Task<T>): Promise<T> {
    const start = (): Promise<T> => {
      this.signal.throwIfAborted();
      return task();
    };
    const inNamespace = (): Promise<T> => this.#namespaces.run(namespace, () => this.#shared.add(start));
    return this.#owners.run(`${namespace}/${name}`, inNamespace);
  }
}
