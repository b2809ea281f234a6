import * as z from 'zod';
import { checkServer } from '../auth/authorizers.js';
import { Connection, endpointFields } from '../connection.js';
import { credentialSchema, readToken } from '../credential.js';
import { languageOf } from '../language.js';
import type { Series, Window } from '../points.js';
import { PARTIAL, Replies, SYNTAX, TIMED_OUT } from '../replies.js';
import { paceFields, thresholdClient } from '../source-type.js';

const LANGUAGE = languageOf({
  range: String,
  queryError: (query) => (query.includes('{') ? undefined : 'must give its metric a scope in braces, such as {*}'),
});

const replies = new Replies('Datadog', [
  [/error parsing query|unable to parse/i, SYNTAX],
  [/timed out|timeout/i, TIMED_OUT],
]);

const replySchema = z.object({
  status: z.string(),
  error: z.string().nullish(),
  series: z
    .array(
      z.object({
        /** In seconds. */
        interval: z.number().positive(),
        pointlist: z.array(z.tuple([z.number(), z.number().nullable()])),
        length: z.number().optional(),
      }),
    )
    .optional(),
});

/** Version 1 of the API, which takes arithmetic in the query's text and says how long its buckets are. */
async function ask(
  connection: Connection,
  query: string,
  { start, end }: Window,
  signal: AbortSignal,
): Promise<Series[]> {
  const parameters = { query, from: String(start), to: String(end) };
  const { status, error, series } = replies.json(
    await connection.send({ path: '/api/v1/query', parameters }, signal),
    replySchema,
  );
  if (status !== 'ok' || error) throw replies.failure(error ?? '');
  if (!series) throw replies.malformed();
  if (series.some(({ pointlist, length = 0 }) => pointlist.length < length)) throw replies.error(PARTIAL);
  return series.map(({ pointlist, interval }) =>
    pointlist.map(([ms, value]) => ({ value, bucket: { start: ms / 1000, end: ms / 1000 + interval } })),
  );
}

export const datadog = z
  .strictObject({
    ...paceFields({ delaySeconds: 60, bucketSeconds: 60, maxConcurrentQueries: 8 }),
    ...endpointFields,
    url: endpointFields.url.prefault('https://api.datadoghq.com'),
    apiKey: credentialSchema,
    applicationKey: credentialSchema,
  })
  .superRefine(checkServer)
  .transform((settings) => {
    const headers = async (): Promise<Record<string, string>> => ({
      'dd-api-key': await readToken('apiKey', settings.apiKey),
      'dd-application-key': await readToken('applicationKey', settings.applicationKey),
    });
    return thresholdClient(
      settings,
      LANGUAGE,
      ask.bind(undefined, new Connection(replies.vendor, settings, { headers })),
    );
  });
