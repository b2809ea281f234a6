import type { Exchange } from '../kube/client.js';
import { LEASES } from '../kube/lease-lock.js';

/** Four times a request's timeout. However slow the API server is, a worker that waits for it is heard of sooner. */
const STUCK_MS = 120_000;

/** Tells workers that are stuck from those that are idle, busy or waiting for the API server. */
export class Liveness {
  /** When each reconcile under way began, oldest first. */
  readonly #running = new Map<string, number>();
  #lastExchange = -Infinity;

  constructor(private readonly now: () => number) {}

  /** Why the process should be restarted, if it should. */
  get problem(): string | undefined {
    const [oldest] = this.#running;
    if (!oldest || this.now() - Math.max(oldest[1], this.#lastExchange) < STUCK_MS) return undefined;
    return `reconciling ${oldest[0]} has not ended, and no request has been made for ${STUCK_MS / 1000}s`;
  }

  async during<T>(key: string, reconcile: () => Promise<T>): Promise<T> {
    this.#running.set(key, this.now());
    try {
      return await reconcile();
    } finally {
      this.#running.delete(key);
    }
  }

  /** For a request that has ended in any way. */
  requested({ resource }: Exchange): void {
    // The Lease is renewed whatever the workers do.
    if (resource !== LEASES.plural) this.#lastExchange = this.now();
  }
}
