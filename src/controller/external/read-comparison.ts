import type { Comparison, Selectors } from '../../core/analysis/checks.js';
import { Increase } from '../../core/analysis/counters.js';
import type { Reading } from '../../core/analysis/reading.js';
import { termsOf } from '../../core/analysis/template.js';
import type { Counts } from '../../core/api/analysis.js';
import type { OnSample, ResultType } from './prometheus-reply.js';

/** How far before a window to look for a counter's last sample. It is Prometheus' own default. */
const LOOKBACK_SECONDS = 300;
/** Sums of larger values could reach infinity, which status cannot store. */
const MAX_COUNT = 2 ** 64;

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

export async function countsOf(read: Read, check: Comparison, start: number, end: number): Promise<Reading> {
  const side = async (selectors: Selectors): Promise<{ counts: Counts; allNew: boolean }> => {
    const requests = await increaseOf(read, selectors.requests, start, end);
    let errors = 0;
    for (const selector of termsOf(selectors.errors)) errors += (await increaseOf(read, selector, start, end)).total;
    return { counts: { requests: requests.total, errors }, allNew: requests.allNew };
  };
  const [canary, stable] = [await side(check.canary), await side(check.stable)];
  if (stable.allNew) return { kind: 'noData', detail: 'the stable side was not scraped before this window' };
  return { kind: 'counts', canary: canary.counts, stable: stable.counts };
}
