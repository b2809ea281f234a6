import type { Check, Comparison, Selectors } from '../../core/analysis/checks.js';
import { Increase } from '../../core/analysis/counters.js';
import type { Reading } from '../../core/analysis/reading.js';
import type { Counts } from '../../core/api/analysis.js';
import { messageOf } from '../../core/objects/api-error.js';
import type { Measure } from '../../core/release/external-calls.js';
import type { OnSample, ResultType } from './prometheus-reply.js';

/** How far before a window to look for a counter's last sample. It is Prometheus' own default. */
const LOOKBACK_SECONDS = 300;
/** Sums of larger values could reach infinity, which status cannot store. */
const MAX_COUNT = 2 ** 64;

export type Query = (query: string, time: number, onSample: OnSample) => Promise<ResultType>;

async function valueOf(query: Query, text: string, time: number): Promise<Reading> {
  const found: { count: number; value?: number } = { count: 0 };
  const resultType = await query(text, time, (_series, _time, value) => {
    found.count++;
    found.value = value;
  });
  const { count, value } = found;
  if (resultType === 'matrix') throw new Error('the query gives a range, not one number');
  if (count > 1) throw new Error(`the query gives ${count} series, not one`);
  if (value === undefined) return { kind: 'noData', detail: 'the query gives no series' };
  if (Number.isNaN(value)) return { kind: 'noData', detail: 'the query gives NaN' };
  if (!Number.isFinite(value)) throw new Error(`the query gives ${value}`);
  return { kind: 'value', value };
}

/** Counts from raw samples, because `increase()` extrapolates, and misses the first count of a new series. */
async function countsOf(query: Query, check: Comparison, start: number, end: number): Promise<Reading> {
  const increase = async (selector: string): Promise<Increase> => {
    const gained = new Increase(start, end);
    const seen = { onlyCounts: true };
    const resultType = await query(
      `${selector}[${Math.ceil(end - start) + LOOKBACK_SECONDS}s]`,
      end,
      (series, time, value) => {
        seen.onlyCounts &&= value >= 0 && value <= MAX_COUNT;
        gained.add(series, time, value);
      },
    );
    if (resultType !== 'matrix') throw new Error('the selector gives no raw samples');
    if (!seen.onlyCounts) throw new Error('the selector gives values that no counter has');
    return gained;
  };
  const side = async (selectors: Selectors): Promise<{ counts: Counts; allNew: boolean }> => {
    const [requests, errors] = [await increase(selectors.requests), await increase(selectors.errors)];
    return { counts: { requests: requests.total, errors: errors.total }, allNew: requests.allNew };
  };
  const [canary, stable] = [await side(check.canary), await side(check.stable)];
  if (stable.allNew) return { kind: 'noData', detail: 'the stable side was not scraped before this window' };
  return { kind: 'counts', canary: canary.counts, stable: stable.counts };
}

/** One reading for each check. Every query names the window's end, so a late one reads the same data. Never rejects. */
export async function readChecks(query: Query, { checks, start, end }: Measure): Promise<Reading[]> {
  const read = async (check: Check): Promise<Reading> =>
    check.kind === 'threshold'
      ? valueOf(query, check.query, end / 1000)
      : countsOf(query, check, start / 1000, end / 1000);
  const failed = (error: unknown): Reading => ({ kind: 'sourceError', detail: messageOf(error) });
  const readings: Reading[] = [];
  for (const check of checks) readings.push(await read(check).catch(failed));
  return readings;
}
