import type { KubeClient } from './client.js';
import { LeaseLock, type Candidate } from './lease-lock.js';
import { pause } from './pause.js';

/** How often a standby tries for the Lease, and so how long a released Lease stays free at most. */
const STANDBY_POLL_MS = 500;
const RENEWALS_PER_DEADLINE = 5;

export class NotLeading extends Error {}

/** Elects one leader by a Lease. A leader that cannot renew for two thirds of the Lease's duration stands by again. */
export class Election {
  readonly #lock: LeaseLock;
  readonly #renewDeadlineMs: number;
  #leadsUntil = 0;

  constructor(
    client: KubeClient,
    private readonly options: Candidate & { onError: (error: unknown) => void },
  ) {
    this.#renewDeadlineMs = (options.leaseSeconds * 1000 * 2) / 3;
    // A request that hangs must leave time for another.
    const timeoutMs = Math.ceil(this.#renewDeadlineMs / 2);
    this.#lock = new LeaseLock(client.with({ timeoutMs }), options);
  }

  /** Computed from the clock, not set by a timer, so it is right even in a process that has just woken from a stall. */
  get leading(): boolean {
    return performance.now() < this.#leadsUntil;
  }

  /**
   * Calls `lead` for each term won, until `signal` aborts; then hands the Lease over.
   * `lead` must resolve once its own signal has aborted and its writes are over.
   */
  async run(lead: (term: AbortSignal) => Promise<void>, signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const until = await this.#claim();
      if (until) await this.#serveTerm(until, lead, signal);
      else await pause(STANDBY_POLL_MS, signal);
    }
    await this.#lock.release().catch(this.options.onError);
  }

  async #serveTerm(until: number, lead: (term: AbortSignal) => Promise<void>, signal: AbortSignal): Promise<void> {
    this.#leadsUntil = until;
    const term = new AbortController();
    const end = (): void => {
      term.abort();
    };
    const led = lead(term.signal);
    signal.addEventListener('abort', end);
    if (signal.aborted) end();
    const renewing = this.#keepRenewing(term.signal).then(end);
    try {
      await led;
    } finally {
      end();
      await renewing;
      this.#leadsUntil = 0;
      signal.removeEventListener('abort', end);
    }
  }

  async #keepRenewing(term: AbortSignal): Promise<void> {
    for (;;) {
      await pause(this.#renewDeadlineMs / RENEWALS_PER_DEADLINE, term);
      if (term.aborted || !this.leading) return;
      this.#extend(await this.#claim());
    }
  }

  /** A term that has lapsed stays over: another replica may have led in between. */
  #extend(until: number | undefined): void {
    if (until !== undefined && this.leading) this.#leadsUntil = until;
  }

  /**
   * Resolves to the time until which we may lead, counted from before the request left. That is 0 if another replica
   * holds the Lease, and undefined if the request failed.
   */
  async #claim(): Promise<number | undefined> {
    const until = performance.now() + this.#renewDeadlineMs;
    try {
      return (await this.#lock.claim()) ? until : 0;
    } catch (error) {
      this.options.onError(error);
      return undefined;
    }
  }
}
