import type { Comparison, Selectors } from '../../core/analysis/checks.js';
import { Increase } from '../../core/analysis/counters.js';
import type { Reading } from '../../core/analysis/reading.js';
import { isBucket, termsOf } from '../../core/analysis/template.js';
import type { Counts } from '../../core/api/analysis.js';
import type { OnSample, ResultType } from './prometheus-reply.js';

/** How far before a window to look for a counter's last sample. It is Prometheus' own default. */
const LOOKBACK_SECONDS = 300;
/** Sums of larger values could reach infinity, which status cannot store. */
const MAX_COUNT = 2 ** 64;
/** A sample can be stored between the two queries. */
const MAX_GOOD_SHARE = 1.25;

/** An instant query at `time`, in seconds since the epoch. */
export type Read = (query: string, time: number, onSample: OnSample) => Promise<ResultType>;

/** Counts from raw samples, because `increase()` extrapolates, and misses the first count of a new series. */
async function increaseOf(read: Read, selector: string, start: number, end: number): Promise<Increase> {
  const gained = new Increase(start, end);
  const seen = { onlyCounts: true };
  const samples = `${selector}[${Math.ceil(end - start) + LOOKBACK_SECONDS}s]`;
  const resultType = await read(samples, end, (series, time, value) => {
    // VictoriaMetrics shows the marker that ends a series, or that stands for a failed scrape.
    if (Number.isNaN(value)) return;
    seen.onlyCounts &&= value >= 0 && value <= MAX_COUNT;
    gained.add(series, time, value);
  });
  if (resultType !== 'matrix') throw new Error('the selector gives no raw samples');
  if (!seen.onlyCounts) throw new Error('the selector gives values that no counter has');
  return gained;
}

interface Side {
  counts: Counts;
  allNew: boolean;
  /** Whether `good` is used, and selects nothing. */
  lacksGood: boolean;
}

async function readSide(
  read: Read,
  { requests, errors, good = '' }: Selectors,
  start: number,
  end: number,
): Promise<Side> {
  const { total, allNew } = await increaseOf(read, requests, start, end);
  const terms: Increase[] = [];
  for (const selector of termsOf(errors ?? good)) terms.push(await increaseOf(read, selector, start, end));
  const counted = terms.reduce((sum, term) => sum + term.total, 0);
  if (errors) return { counts: { requests: total, errors: counted }, allNew, lacksGood: false };
  if (counted > total * MAX_GOOD_SHARE + 1)
    throw new Error('good counts more than requests does; it must select one bucket');
  const counts = { requests: total, errors: Math.max(0, total - counted) };
  return { counts, allNew, lacksGood: total > 0 && terms.every(({ isEmpty }) => isEmpty) };
}

export async function countsOf(read: Read, check: Comparison, start: number, end: number): Promise<Reading> {
  const [canary, stable] = [
    await readSide(read, check.canary, start, end),
    await readSide(read, check.stable, start, end),
  ];
  if (stable.allNew) return { kind: 'noData', detail: 'the stable side was not scraped before this window' };
  // Against a stable side with nothing good, any canary would pass. A histogram has all its buckets from the start.
  if (stable.lacksGood || (canary.lacksGood && isBucket(check.canary.good)))
    throw new Error(
      `good selects no series of the ${stable.lacksGood ? 'stable side' : 'canary'}, though requests does`,
    );
  return { kind: 'counts', canary: canary.counts, stable: stable.counts };
}
