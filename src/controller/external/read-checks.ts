import type { Check, Comparison, Selectors } from '../../core/analysis/checks.js';
import { allNew, increase, type Series } from '../../core/analysis/counters.js';
import type { Reading } from '../../core/analysis/reading.js';
import type { Counts } from '../../core/api/analysis.js';
import { messageOf } from '../../core/objects/api-error.js';
import type { Measure } from '../../core/release/external-calls.js';
import type { QueryResult } from './prometheus.js';

/** How far before a window to look for a counter's last sample. It is Prometheus' own default. */
const LOOKBACK_SECONDS = 300;

export type Query = (query: string, time: number) => Promise<QueryResult>;

function valueIn(data: QueryResult): Reading {
  if (data.resultType === 'matrix') throw new Error('the query gives a range, not one number');
  const samples = data.resultType === 'scalar' ? [data.result] : data.result.map(({ value }) => value);
  if (samples.length > 1) throw new Error(`the query gives ${samples.length} series, not one`);
  const value = samples[0]?.[1];
  if (value === undefined) return { kind: 'noData', detail: 'the query gives no series' };
  if (Number.isNaN(value)) return { kind: 'noData', detail: 'the query gives NaN' };
  if (!Number.isFinite(value)) throw new Error(`the query gives ${value}`);
  return { kind: 'value', value };
}

/** Counts from raw samples, because `increase()` extrapolates, and misses the first count of a new series. */
async function countsOf(query: Query, check: Comparison, start: number, end: number): Promise<Reading> {
  const counters = async (selector: string): Promise<Series[]> => {
    const data = await query(`${selector}[${Math.ceil(end - start) + LOOKBACK_SECONDS}s]`, end);
    if (data.resultType !== 'matrix') throw new Error('the selector gives no raw samples');
    const series = data.result.map(({ values }) => values);
    if (!series.flat().every(([, value]) => value >= 0 && value < Infinity))
      throw new Error('the selector gives values that no counter has');
    return series;
  };
  const side = async ({ requests, errors }: Selectors): Promise<Record<keyof Counts, Series[]>> => ({
    requests: await counters(requests),
    errors: await counters(errors),
  });
  const gained = ({ requests, errors }: Record<keyof Counts, Series[]>): Counts => ({
    requests: increase(requests, start, end),
    errors: increase(errors, start, end),
  });
  const canary = gained(await side(check.canary));
  const stable = await side(check.stable);
  if (allNew(stable.requests, start))
    return { kind: 'noData', detail: 'the stable side was not scraped before this window' };
  return { kind: 'counts', canary, stable: gained(stable) };
}

/** One reading for each check. Every query names the window's end, so a late one reads the same data. Never rejects. */
export async function readChecks(query: Query, { checks, start, end }: Measure): Promise<Reading[]> {
  const read = async (check: Check): Promise<Reading> =>
    check.kind === 'threshold'
      ? valueIn(await query(check.query, end / 1000))
      : countsOf(query, check, start / 1000, end / 1000);
  const failed = (error: unknown): Reading => ({ kind: 'sourceError', detail: messageOf(error) });
  const readings: Reading[] = [];
  for (const check of checks) readings.push(await read(check).catch(failed));
  return readings;
}
