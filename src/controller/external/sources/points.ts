import type { Threshold } from '../../../core/analysis/checks.js';
import type { Reading } from '../../../core/analysis/reading.js';

/** In seconds since the epoch. Its end is left out, because a bucket is stamped with its start. */
export interface Window {
  start: number;
  end: number;
}

export interface Point {
  value: number | null;
  /** The time that it stands for. Unset if that is the window, or an instant in it. */
  bucket?: Window;
}

export type Series = Point[];

type Bounds = Pick<Threshold, 'min' | 'max'>;

/** The value furthest outside the bounds, or else the nearest to one, so that no bad value hides among good ones. */
function worstOf(values: number[], { min = -Infinity, max = Infinity }: Bounds): number {
  const margin = (value: number): number => Math.min(value - min, max - value);
  return values.reduce((worst, value) => (margin(value) <= margin(worst) ? value : worst));
}

/**
 * Makes one number of an answer, from the buckets that lie wholly in the window. Throws if it cannot be judged. With
 * `bucketSeconds` windows do not overlap, so no other would judge a bucket that lies across an edge.
 */
export function readingOf(series: Series[], { start, end }: Window, bounds: Bounds, bucketSeconds?: number): Reading {
  const [points] = series;
  if (!points) return { kind: 'noData', detail: 'the query gives no series' };
  if (series.length > 1) throw new Error(`the query gives ${series.length} series, not one`);
  const numbers = points.flatMap(({ value, bucket = { start, end } }) =>
    value === null || Number.isNaN(value) || bucket.start >= end || bucket.end <= start ? [] : { value, bucket },
  );
  if (numbers.length === 0) return { kind: 'noData', detail: 'the query gives no number in the window' };
  const values = numbers.filter(({ bucket }) => bucket.start >= start && bucket.end <= end).map(({ value }) => value);
  if (bucketSeconds && values.length < numbers.length)
    throw new Error(
      `the query gives a bucket that reaches outside the window; use buckets that divide ${bucketSeconds}s`,
    );
  if (values.length === 0)
    throw new Error(
      `the query gives no whole bucket in the window of ${end - start}s; use shorter buckets or a longer interval`,
    );
  if (!values.every(Number.isFinite)) throw new Error('the query gives infinity');
  return { kind: 'value', value: worstOf(values, bounds) };
}
