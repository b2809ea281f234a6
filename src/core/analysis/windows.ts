import type { Duration } from 'luxon';
import type { Source } from './source.js';

// Which stretch of time a source is asked about next. Times are in ms since the epoch.

const LONGEST_DELAY_MS = 60_000;
/** After a long outage of the controller, older samples are left out, so that the answer stays small. */
const LONGEST_CATCH_UP_MS = 600_000;

export interface Window {
  start: number;
  end: number;
  rangeSeconds: number;
}

/** Rounds to the edge of a bucket, if the source has any. */
function onEdge({ bucketSeconds }: Source, round: (buckets: number) => number, ms: number): number {
  return bucketSeconds ? round(ms / bucketSeconds / 1000) * bucketSeconds * 1000 : ms;
}

/** How far in the past a window ends, so that its last sample has been stored. */
function delayOf({ delaySeconds }: Source, interval: Duration): number {
  return Math.max(Math.min(interval.toMillis(), LONGEST_DELAY_MS), 1000 * delaySeconds);
}

/** When the window that follows `counted` can be read. A bucket is never judged twice, nor one that began earlier. */
export function dueAt(source: Source, interval: Duration, counted: number): number {
  const end = onEdge(source, Math.ceil, onEdge(source, Math.ceil, counted) + interval.toMillis());
  return end + delayOf(source, interval);
}

/** The latest window that is complete at `now`. Nothing before `since` belongs to the step. */
export function windowAt(source: Source, interval: Duration, now: number, since = 0, counted = since): Window {
  const end = onEdge(source, Math.floor, now - delayOf(source, interval));
  // A rate needs two samples. A bucket is a rate already, and would count as two failures if it were read twice.
  const longest = source.bucketSeconds ? onEdge(source, Math.ceil, interval.toMillis()) : 2 * interval.toMillis();
  return {
    start: Math.max(counted, end - interval.toMillis() - LONGEST_CATCH_UP_MS),
    end,
    rangeSeconds: Math.floor(Math.min(longest, end - onEdge(source, Math.ceil, since)) / 1000),
  };
}
