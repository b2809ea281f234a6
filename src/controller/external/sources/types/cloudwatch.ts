import * as z from 'zod';
import { describeErrors } from '../../../../core/api/field-error.js';
import { isRecord, parseJson } from '../../../../core/objects/json.js';
import { checkServer } from '../auth/authorizers.js';
import { awsFields, SigV4 } from '../auth/sigv4.js';
import { Connection, endpointFields } from '../connection.js';
import { languageOf } from '../language.js';
import type { Point, Series, Window } from '../points.js';
import { RateLimited } from '../rate-limit.js';
import { CREDENTIALS, PARTIAL, Replies, SYNTAX } from '../replies.js';
import { paceFields, thresholdClient } from '../source-type.js';

const MINUTE = 60;
const MAX_PAGES = 5;
const HEADERS = {
  'content-type': 'application/x-amz-json-1.0',
  'x-amz-target': 'GraniteServiceVersion20100801.GetMetricData',
};

const period = z.int().positive();
const metricSchema = z.strictObject({
  Namespace: z.string(),
  MetricName: z.string(),
  Dimensions: z.array(z.strictObject({ Name: z.string(), Value: z.string() })).optional(),
});
const queriesSchema = z.array(
  z
    .strictObject({
      Id: z.string(),
      Expression: z.string().optional(),
      MetricStat: z
        .strictObject({
          Metric: metricSchema,
          Stat: z.string(),
          Period: period.optional(),
          Unit: z.string().optional(),
        })
        .optional(),
      Period: period.optional(),
      ReturnData: z.boolean().optional(),
      Label: z.string().optional(),
      AccountId: z.string().optional(),
    })
    .refine((each) => !each.Expression !== !each.MetricStat, 'needs exactly one of Expression and MetricStat'),
);

type Queries = z.output<typeof queriesSchema>;

/** Or what is wrong with the text. */
function queriesOf(text: string): Queries | string {
  if (!/^(\[\s*)?\{/.test(text)) return [{ Id: 'q', Expression: text }];
  const json = parseJson(text);
  if (json === undefined) return 'is not valid JSON';
  const { data, error } = queriesSchema.safeParse(isRecord(json) ? (json.MetricDataQueries ?? [json]) : json);
  if (data) return data;
  const errors = error.issues.map(({ path, message }) => ({ field: path.join('.') || 'it', cause: message }));
  return `is not a list of MetricDataQueries: ${describeErrors(errors)}`;
}

const LANGUAGE = languageOf({
  tokensOf: (text) => text.matchAll(/(?<quoted>"(?:\\[^]|[^"\\])*"|'(?:\\[^]|[^'\\])*')|(?<unclosed>["'][^]*)/g),
  range: String,
  queryError(text) {
    const queries = queriesOf(text);
    if (typeof queries === 'string') return queries;
    if (queries.some(({ Expression = '' }) => /LAMBDA\s*\(/i.test(Expression)))
      return 'may not call LAMBDA, which runs a function';
    const returned = queries.filter(({ ReturnData }) => ReturnData !== false);
    return returned.length === 1 ? undefined : 'must have "ReturnData": false in all its queries but one';
  },
});

const replies = new Replies('CloudWatch', [
  [
    /AccessDenied|Forbidden|InvalidClientTokenId|UnrecognizedClient|ExpiredToken|InvalidSignature|SignatureDoesNotMatch/,
    CREDENTIALS,
  ],
  [/syntax/i, SYNTAX],
  [/ArithmeticError/, 'the query divides by zero'],
  [/PartialData|MaxMetricsExceeded|MaxQuery/, PARTIAL],
]);

const messages = z.array(z.object({ Code: z.string().optional() })).default([]);
const pageSchema = z.object({
  MetricDataResults: z.array(
    z
      .object({
        Label: z.string().optional(),
        StatusCode: z.string(),
        Timestamps: z.array(z.number()).default([]),
        Values: z.array(z.union([z.number(), z.enum(['NaN', 'Infinity', '-Infinity']).transform(Number)])).default([]),
        Messages: messages,
      })
      .refine((each) => each.Timestamps.length === each.Values.length),
  ),
  NextToken: z.string().nullish(),
  Messages: messages,
});

type Page = z.output<typeof pageSchema>;

async function pageOf(connection: Connection, request: object, signal: AbortSignal): Promise<Page> {
  const reply = await connection.send({ headers: HEADERS, body: JSON.stringify(request) }, signal);
  if (reply.code === 400 && /"__type"\s*:\s*"[\w.#]{0,99}Throttling/.test(reply.text))
    throw new RateLimited(replies.vendor, reply.headers);
  const page = replies.json(reply, pageSchema);
  const goesOn = (status: string): boolean => status === 'PartialData' && Boolean(page.NextToken);
  const faults = [
    ...[page, ...page.MetricDataResults].flatMap(({ Messages }) => Messages.map(({ Code }) => Code ?? '')),
    ...page.MetricDataResults.map(({ StatusCode }) => StatusCode).filter(
      (status) => status !== 'Complete' && !goesOn(status),
    ),
  ];
  if (faults.length > 0) throw replies.failure(faults.join(' '));
  return page;
}

/** The reply does not say how long its buckets are. An expression's are those of its coarsest input, such as a SEARCH. */
function longestPeriod(queries: Queries): number {
  const inText = (text = ''): number[] =>
    [...text.matchAll(/["']\s*,\s*(\d+)\s*\)/g)].map(([, seconds]) => Number(seconds));
  return Math.max(
    ...queries.flatMap((each) => [each.Period ?? 0, each.MetricStat?.Period ?? 0, ...inText(each.Expression)]),
  );
}

function withPeriods(queries: Queries, Period: number): Queries {
  const ofMetrics = queries.some(({ MetricStat }) => MetricStat);
  return queries.map((each) => {
    if (each.MetricStat) return { ...each, MetricStat: { Period, ...each.MetricStat } };
    // Arithmetic takes its period from its metrics.
    return ofMetrics && !/^\s*SELECT\b/i.test(each.Expression ?? '') ? each : { Period, ...each };
  });
}

async function ask(
  connection: Connection,
  bucketSeconds: number,
  text: string,
  window: Window,
  signal: AbortSignal,
): Promise<Series[]> {
  const queries = withPeriods(queriesOf(text) as Queries, bucketSeconds);
  const seconds = longestPeriod(queries);
  const request = { MetricDataQueries: queries, StartTime: window.start, EndTime: window.end };
  const series = new Map<string, { points: Point[]; whole: boolean }>();
  let NextToken: string | undefined;
  for (let pages = 0; pages === 0 || NextToken; pages++) {
    if (pages === MAX_PAGES) throw replies.error(`with more than ${MAX_PAGES} pages`);
    const page = await pageOf(connection, { ...request, NextToken }, signal);
    const seen = new Set<string>();
    for (const [index, { Label = '', StatusCode, Timestamps, Values }] of page.MetricDataResults.entries()) {
      // A series goes on under its label on the next page. On one page, two with the same label are two.
      const key = seen.has(Label) ? `${index} ${Label}` : Label;
      seen.add(key);
      const points = Timestamps.map((start, at) => ({
        value: Values[at] ?? null,
        bucket: { start, end: start + seconds },
      }));
      series.set(key, { points: [...(series.get(key)?.points ?? []), ...points], whole: StatusCode === 'Complete' });
    }
    NextToken = page.NextToken ?? undefined;
  }
  if ([...series.values()].some(({ whole }) => !whole)) throw replies.error(PARTIAL);
  return [...series.values()].map(({ points }) => points);
}

export const cloudwatch = z
  .strictObject({
    ...paceFields({ delaySeconds: 180, bucketSeconds: MINUTE, maxConcurrentQueries: 8 }),
    ...endpointFields,
    url: endpointFields.url.optional(),
    ...awsFields,
  })
  .superRefine(checkServer)
  .refine(({ bucketSeconds = MINUTE }) => bucketSeconds % MINUTE === 0, {
    path: ['bucketSeconds'],
    error: 'must be whole minutes, to which CloudWatch rounds a window',
  })
  .transform((settings) => {
    const { region, bucketSeconds = MINUTE } = settings;
    const url =
      settings.url ?? new URL(`https://monitoring.${region}.amazonaws.com${region.startsWith('cn-') ? '.cn' : ''}`);
    const connection = new Connection(
      replies.vendor,
      { ...settings, url },
      new SigV4({ ...settings, service: 'monitoring' }),
    );
    return thresholdClient(settings, LANGUAGE, ask.bind(undefined, connection, bucketSeconds));
  });
