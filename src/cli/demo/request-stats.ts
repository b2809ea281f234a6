import type { Sample } from '../../sandbox/load.js';

/** A pod puts its name in every response, even an error, so a request with no name never reached a pod. */
export function isLost({ pod }: Sample): boolean {
  return pod === undefined;
}

export function percentServedBy(samples: Sample[], version: string): number {
  return Math.round((100 * samples.filter(({ body }) => body === version).length) / Math.max(samples.length, 1));
}
