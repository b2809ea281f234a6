import type { IncomingHttpHeaders } from 'node:http';

const DEFAULT_WAIT_SECONDS = 10;
/** So that one wrong header cannot turn a source off for good. */
const MAX_WAIT_SECONDS = 3600;

/** The source is to be asked nothing for a while. */
export class RateLimited extends Error {
  readonly seconds: number;

  constructor(vendor: string, headers: IncomingHttpHeaders = {}) {
    super(`${vendor} is limiting the rate of queries`);
    // The second is Datadog's.
    const text = String(headers['retry-after'] ?? headers['x-ratelimit-reset']);
    const seconds = /^\d+$/.test(text) ? Number(text) : (Date.parse(text) - Date.now()) / 1000;
    this.seconds = Number.isNaN(seconds) ? DEFAULT_WAIT_SECONDS : Math.min(Math.max(seconds, 1), MAX_WAIT_SECONDS);
  }
}
