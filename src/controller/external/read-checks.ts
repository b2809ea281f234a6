import type { Check } from '../../core/analysis/checks.js';
import type { Reading } from '../../core/analysis/reading.js';
import { messageOf } from '../../core/objects/api-error.js';
import type { Measure } from '../../core/release/external-calls.js';
import type { OnSample } from './prometheus-reply.js';
import type { QueryResult } from './prometheus.js';
import { countsOf, type Read } from './read-comparison.js';

export type Query = (query: string, time: number, onSample: OnSample) => Promise<QueryResult>;

async function valueOf(read: Read, text: string, time: number): Promise<Reading> {
  const found: { count: number; value?: number } = { count: 0 };
  const resultType = await read(text, time, (_series, _time, value) => {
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

async function readCheck(query: Query, check: Check, start: number, end: number): Promise<Reading> {
  const warnings = new Set<string>();
  const read: Read = async (...request) => {
    const result = await query(...request);
    for (const warning of result.warnings) warnings.add(warning);
    return result.resultType;
  };
  const reading = await (check.kind === 'threshold'
    ? valueOf(read, check.query, end)
    : countsOf(read, check, start, end));
  return warnings.size > 0 ? { ...reading, warnings: [...warnings] } : reading;
}

/** One reading for each check, one after another. Never rejects. */
export async function readEach(checks: Check[], read: (check: Check) => Promise<Reading>): Promise<Reading[]> {
  const failed = (error: unknown): Reading => ({ kind: 'sourceError', detail: messageOf(error) });
  const readings: Reading[] = [];
  // A dry run that meets a rate limit must not take the turn of a check that counts.
  const inOrder = [...checks.entries()].sort(([, a], [, b]) => Number(a.dryRun ?? false) - Number(b.dryRun ?? false));
  for (const [index, check] of inOrder) readings[index] = await read(check).catch(failed);
  return readings;
}

/** Reads checks in PromQL. Every query names the window's end, so a late one reads the same data. */
export function readChecks(query: Query, { checks, start, end }: Measure): Promise<Reading[]> {
  return readEach(checks, (check) => readCheck(query, check, start / 1000, end / 1000));
}
