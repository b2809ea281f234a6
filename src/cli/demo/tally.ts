import type { Sample } from '../../sandbox/load.js';

/** A pod names itself in every answer, its errors included. Anything else never reached one. */
export function isLost({ pod }: Sample): boolean {
  return pod === undefined;
}

/** The percentage of requests that `version` answered. */
export function shareOf(samples: Sample[], version: string): number {
  return Math.round((100 * samples.filter(({ body }) => body === version).length) / Math.max(samples.length, 1));
}
