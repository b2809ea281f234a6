import * as z from 'zod';
import { isRecord } from '../../../../core/objects/json.js';
import { checkServer } from '../auth/authorizers.js';
import { Connection, endpointFields, TIMEOUT_SECONDS } from '../connection.js';
import { credentialSchema, readToken } from '../credential.js';
import { languageOf } from '../language.js';
import type { Point, Series, Window } from '../points.js';
import { RateLimited } from '../rate-limit.js';
import { CREDENTIALS, Replies, SYNTAX, TIMED_OUT } from '../replies.js';
import { paceFields, thresholdClient } from '../source-type.js';

/** The NRQL is a variable, so that it cannot change this, and reach the mutations that the key allows. */
const GRAPHQL = `query ($accountId: Int!, $query: Nrql!) { actor { account(id: $accountId) {
  nrql(query: $query, timeout: ${TIMEOUT_SECONDS - 1}) { results metadata { messages timeWindow { begin end } } }
} } }`;
/** A query about metrics is moved to whole minutes. */
const SNAP_SECONDS = 60;
const NO_EVENTS = /^No events found/;

const LANGUAGE = languageOf({
  tokensOf: (text) =>
    text.matchAll(
      /(?<comment>(?:--|\/\/).*|\/\*[^]*?(?:\*\/|$))|(?<quoted>"(?:\\[^]|[^"\\])*"|'(?:\\[^]|[^'\\])*'|`[^`]*`)|(?<unclosed>["'`][^]*)/g,
    ),
  range: (seconds) => `${seconds} seconds`,
  queryError(_query, code) {
    if (!/\bSELECT\b/i.test(code) || !/^\s*(SELECT|FROM|WITH)\b/i.test(code)) return 'must be a SELECT';
    if (code.includes(';')) return 'must be one statement, with no ";"';
    const [clause] = /(?<![\w.])(?:SINCE|UNTIL|COMPARE\s+WITH)(?![\w.])/i.exec(code) ?? [];
    return clause && `may not have ${clause.toUpperCase()}: Sluice adds the window`;
  },
});

const replies = new Replies('New Relic', [
  [/Syntax Error/i, SYNTAX],
  [/TIMEOUT/, TIMED_OUT],
  [/BAD_API_KEY|FORBIDDEN|ACCESS_DENIED|UNAUTHORIZED/, CREDENTIALS],
  [/SERVER_ERROR/, 'it has failed'],
  [/INVALID_INPUT|BAD_USER_INPUT/, 'it refuses the query; run it there to see why'],
]);

const errorsSchema = z.object({
  errors: z
    .array(z.looseObject({ extensions: z.looseObject({ errorClass: z.unknown().optional() }).nullish() }))
    .nullish(),
});
const nrqlSchema = z.object({
  results: z.array(z.record(z.string(), z.unknown())),
  metadata: z
    .object({
      messages: z.array(z.string()).nullish(),
      timeWindow: z.object({ begin: z.number(), end: z.number() }).nullish(),
    })
    .nullish(),
});
const replySchema = z.object({ data: z.object({ actor: z.object({ account: z.object({ nrql: nrqlSchema }) }) }) });

function pointOf({ beginTimeSeconds: start, endTimeSeconds: end, ...row }: Record<string, unknown>): Point {
  if ('facet' in row) throw new Error('the query gives a series for each facet, not one');
  // A percentile is an object with one number for each that was asked for.
  const values = Object.values(row).flatMap((cell) => (isRecord(cell) ? Object.values(cell) : [cell]));
  if (values.length > 1) throw new Error(`the query gives ${values.length} columns, not one`);
  const [value = null] = values;
  if (value !== null && typeof value !== 'number') throw replies.malformed();
  return { value, ...(typeof start === 'number' && typeof end === 'number' && { bucket: { start, end } }) };
}

async function ask(
  connection: Connection,
  accountId: number,
  nrql: string,
  { start, end }: Window,
  signal: AbortSignal,
): Promise<Series[]> {
  const variables = { accountId, query: `${nrql} SINCE ${start * 1000} UNTIL ${end * 1000}` };
  const request = {
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ query: GRAPHQL, variables }),
  };
  const reply = await connection.send(request, signal);
  const errors = replies.json(reply, errorsSchema).errors ?? [];
  if (errors.some(({ extensions }) => extensions?.errorClass === 'TOO_MANY_REQUESTS'))
    throw new RateLimited(replies.vendor, reply.headers);
  if (errors.length > 0) throw replies.failure(reply.text);

  const { results, metadata } = replies.json(reply, replySchema).data.actor.account.nrql;
  const [messages, read] = [metadata?.messages ?? [], metadata?.timeWindow];
  // This is how it tells of a limit that cut the answer short.
  if (messages.some((message) => !NO_EVENTS.test(message)))
    throw replies.error('with a notice, so the answer may be partial; run the query there to see it');
  if (read && Math.max(Math.abs(read.begin / 1000 - start), Math.abs(read.end / 1000 - end)) > SNAP_SECONDS)
    throw replies.error('about another window');
  // It counts 0 of an event type that is misspelt.
  if (messages.length > 0) return [];
  const points = results.map(pointOf);
  return points[0]?.bucket ? [points] : points.map((point) => [point]);
}

export const newrelic = z
  .strictObject({
    ...paceFields({ delaySeconds: 120, bucketSeconds: SNAP_SECONDS, maxConcurrentQueries: 8 }),
    ...endpointFields,
    url: endpointFields.url.prefault('https://api.newrelic.com/graphql'),
    accountId: z.union(
      [
        z.int().positive(),
        z
          .string()
          .regex(/^\d{1,15}$/)
          .transform(Number),
      ],
      { error: 'must be the number of an account' },
    ),
    apiKey: credentialSchema,
  })
  .superRefine(checkServer)
  .transform((settings) => {
    const headers = async (): Promise<Record<string, string>> => ({
      'api-key': await readToken('apiKey', settings.apiKey),
    });
    return thresholdClient(
      settings,
      LANGUAGE,
      ask.bind(undefined, new Connection(replies.vendor, settings, { headers }), settings.accountId),
    );
  });
