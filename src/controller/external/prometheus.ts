import { readFile } from 'node:fs/promises';
import { PrometheusReply, type OnSample, type Outcome, type ResultType } from './prometheus-reply.js';
import { describeError, describeNotice, PARTIAL, tellsOfLostData } from './prometheus-texts.js';
import { Connection, FORM, type ReplyHead } from './sources/connection.js';

/** Parameters that Prometheus ignores. */
const EXTENSIONS = {
  // Thanos would answer from those of its stores that are up.
  partial_response: 'false',
  // VictoriaMetrics would move a query about the last 30 s back in time, perhaps to before the step.
  nocache: '1',
};

export interface QueryResult {
  resultType: ResultType;
  /** The reply's warnings and infos, in our own words. */
  warnings: string[];
}

export interface PrometheusOptions {
  prometheusUrl?: URL;
  prometheusTokenFile?: string;
  prometheusBasicAuthFile?: string;
  prometheusCaFile?: string;
  prometheusTenant?: string;
  prometheusTenantHeader?: string;
  prometheusMinDelaySeconds: number;
}

function resultOf({ code, credentials }: ReplyHead, outcome: Outcome | undefined): QueryResult {
  if (outcome && 'error' in outcome) {
    // A proxy in front of the server may echo the request.
    const error = credentials.some((each) => outcome.error.includes(each)) ? '' : outcome.error;
    throw new Error(`Prometheus answered ${code}: ${describeError(code, error)}`);
  }
  if (!outcome || code !== 200)
    throw new Error(`Prometheus answered ${code}${code === 200 ? ', but not with numbers' : ''}`);
  const { data, isPartial, warnings, infos } = outcome;
  if (isPartial || warnings?.some(tellsOfLostData)) throw new Error(`Prometheus answered 200, but ${PARTIAL}`);
  return { resultType: data.resultType, warnings: [...(warnings ?? []), ...(infos ?? [])].map(describeNotice) };
}

/** An instant query at `time`, in seconds since the epoch. Neither its result nor its errors hold a series' labels. */
export async function instantQuery(
  connection: Connection,
  query: string,
  time: number,
  onSample: OnSample,
  signal: AbortSignal,
): Promise<QueryResult> {
  const ask = async (extensions: [string, string][]): Promise<[ReplyHead, Outcome | undefined]> => {
    const body = new URLSearchParams([['query', query], ['time', time.toFixed(3)], ...extensions]).toString();
    const reply = new PrometheusReply(onSample);
    const request = { path: '/api/v1/query', headers: FORM, body };
    return [await connection.stream(request, reply.write.bind(reply), signal), reply.outcome];
  };
  const [head, outcome] = await ask(Object.entries(EXTENSIONS).filter(([name]) => !connection.setsParameter(name)));
  // Google's managed Prometheus refuses any parameter that it does not know, in a reply that is not Prometheus' own.
  return head.code === 400 && !outcome ? resultOf(...(await ask([]))) : resultOf(head, outcome);
}

/** Files are read for each query, so that a rotated one needs no restart. */
async function authorizationOf(options: PrometheusOptions): Promise<Record<string, string>> {
  const { prometheusTokenFile: token, prometheusBasicAuthFile: basic } = options;
  const line = async (path: string): Promise<string> => (await readFile(path, 'utf8')).trim();
  return {
    ...(token && { authorization: `Bearer ${await line(token)}` }),
    ...(basic && { authorization: `Basic ${Buffer.from(await line(basic)).toString('base64')}` }),
  };
}

/** An instant query to the server that the flags name. */
export async function queryPrometheus(
  options: PrometheusOptions,
  ...request: [query: string, time: number, onSample: OnSample, signal: AbortSignal]
): Promise<QueryResult> {
  const { prometheusUrl: url, prometheusCaFile: file, prometheusTenant: tenant } = options;
  if (!url) throw new Error('the controller has no --prometheus-url');
  const headers = tenant ? { [options.prometheusTenantHeader ?? 'x-scope-orgid']: tenant } : {};
  const endpoint = { url, headers, ...(file && { ca: { file } }) };
  return instantQuery(new Connection('Prometheus', endpoint, { headers: () => authorizationOf(options) }), ...request);
}
