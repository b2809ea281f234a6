import * as z from 'zod';
import { PROMQL } from '../../../../core/analysis/source.js';
import type { OnSample } from '../../prometheus-reply.js';
import { instantQuery, type QueryResult } from '../../prometheus.js';
import { readChecks } from '../../read-checks.js';
import { authorizerOf, checkServer, serverFields } from '../auth/authorizers.js';
import { Connection } from '../connection.js';
import { paceFields, type Pace, type SourceClient } from '../source-type.js';

/** By default Prometheus runs 20 queries at once. Any more would spend their timeout in its queue. */
export const PROMETHEUS_PACE = { delaySeconds: 0, maxConcurrentQueries: 16 };

export function promqlClient(
  { delaySeconds, bucketSeconds, maxConcurrentQueries }: Pace,
  ask: (query: string, time: number, onSample: OnSample, signal: AbortSignal) => Promise<QueryResult>,
): SourceClient {
  return {
    language: PROMQL,
    delaySeconds,
    bucketSeconds,
    maxConcurrentQueries,
    read: (call, inTurn) => readChecks((...request) => inTurn((signal) => ask(...request, signal)), call),
  };
}

export const prometheus = z
  .strictObject({ ...paceFields(PROMETHEUS_PACE), ...serverFields })
  .superRefine(checkServer)
  .transform((settings) =>
    promqlClient(
      settings,
      instantQuery.bind(undefined, new Connection('Prometheus', settings, authorizerOf(settings))),
    ),
  );
