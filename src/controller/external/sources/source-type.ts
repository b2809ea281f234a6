import * as z from 'zod';
import type { Threshold } from '../../../core/analysis/checks.js';
import type { Reading } from '../../../core/analysis/reading.js';
import type { Source } from '../../../core/analysis/source.js';
import type { Measure } from '../../../core/release/external-calls.js';
import { readEach } from '../read-checks.js';
import type { Language } from './language.js';
import { readingOf, type Series, type Window } from './points.js';

/** Runs one query when it is its turn. */
export type InTurn = <T>(query: (signal: AbortSignal) => Promise<T>) => Promise<T>;

export interface SourceClient extends Source {
  maxConcurrentQueries: number;
  /** One reading for each check. Never rejects. */
  read(call: Measure, inTurn: InTurn): Promise<Reading[]>;
}

/** Checks an entry of the sources file, and makes its client. */
export type SourceType = z.ZodType<SourceClient>;

export type Pace = Pick<SourceClient, 'delaySeconds' | 'bucketSeconds' | 'maxConcurrentQueries'>;

interface PaceFields {
  delaySeconds: z.ZodType<number>;
  bucketSeconds: z.ZodType<number | undefined>;
  maxConcurrentQueries: z.ZodType<number>;
}

/** The fields that every type has, with that type's defaults. */
export function paceFields(defaults: Pace): PaceFields {
  return {
    delaySeconds: z.int().min(0).max(3600).default(defaults.delaySeconds),
    bucketSeconds: z
      .int()
      .min(1)
      .max(3600)
      .optional()
      .transform((seconds) => seconds ?? defaults.bucketSeconds),
    maxConcurrentQueries: z.int().min(1).max(64).default(defaults.maxConcurrentQueries),
  };
}

/** Rejects unless the answer is whole, with an error that quotes nothing of the reply. */
export type Ask = (query: string, window: Window, signal: AbortSignal) => Promise<Series[]>;

/** The client of a source that has no raw samples, and so serves only thresholds. */
export function thresholdClient(pace: Pace, language: Language, ask: Ask): SourceClient {
  async function readThreshold(check: Threshold, window: Window, inTurn: InTurn): Promise<Reading> {
    // Admission saw the template, but not the names that went into it.
    const error = language.queryError(check.query);
    if (error) throw new Error(`the query ${error}`);
    const series = await inTurn((signal) => ask(check.query, window, signal));
    return readingOf(series, window, check, pace.bucketSeconds);
  }
  const { delaySeconds, bucketSeconds, maxConcurrentQueries } = pace;
  return {
    language,
    delaySeconds,
    bucketSeconds,
    maxConcurrentQueries,
    read({ checks, end: endMs, rangeSeconds }, inTurn) {
      const end = Math.floor(endMs / 1000);
      return readEach(checks, (check) =>
        check.kind === 'threshold'
          ? readThreshold(check, { start: end - rangeSeconds, end }, inTurn)
          : Promise.reject(new Error('a comparison needs a source of the type prometheus')),
      );
    },
  };
}
