// Mocks of the hosted services and of InfluxDB 2, after their makers' published schemas. Each checks the request's
// shape, and answers from the contract's data. They know of a query only which revision it names.
import { hasValue, seriesOf, STEP } from './data.js';
import { json, parametersOf } from './harness.js';

export function datadogReply(series, fields) {
  const each = ({ pod, buckets }) => ({
    metric: 'errors',
    scope: `pod:${pod}`,
    tag_set: [`pod:${pod}`],
    aggr: 'max',
    query_index: 0,
    unit: null,
    interval: STEP,
    length: buckets.length,
    pointlist: buckets.map(({ start, value }) => [start * 1000, value]),
    ...fields,
  });
  return { status: 'ok', res_type: 'time_series', message: '', group_by: ['pod'], series: series.map(each) };
}

export function datadog(request) {
  const { query, from, to } = Object.fromEntries(parametersOf(request));
  if (!request.path.startsWith('/api/v1/query?')) return json({ errors: ['Not found'] }, 404);
  if (!request.headers['dd-api-key'] || !request.headers['dd-application-key'])
    return json({ errors: ['Forbidden'] }, 403);
  const [, revision] = /^max:errors\{revision:([\w-]+)\}/.exec(query) ?? [];
  if (!revision) return json({ status: 'error', error: `Error parsing query: unable to parse ${query}`, series: [] });
  return json(datadogReply(seriesOf(revision, Number(from), Number(to) + 1)));
}

export function cloudWatchResult(buckets, fields) {
  const [Timestamps, Values] = ['start', 'value'].map((name) => buckets.map((bucket) => bucket[name]));
  return { Id: 'q', Label: 'errors', StatusCode: 'Complete', Timestamps, Values, ...fields };
}

const CLOUDWATCH_PAGE = 2;

/** Newest first, and in pages of two points for each series. */
export function cloudWatch({ path, headers, body }) {
  const refuse = (type, message) => json({ __type: `com.amazonaws.cloudwatch#${type}`, message }, 400);
  if (path !== '/' || headers['x-amz-target'] !== 'GraniteServiceVersion20100801.GetMetricData')
    return refuse('UnknownOperationException');
  const { MetricDataQueries, StartTime, EndTime, NextToken = '0' } = JSON.parse(body);
  const [{ Id, Expression, Period, MetricStat }] = MetricDataQueries;
  const revision = MetricStat?.Metric.Dimensions[0].Value ?? /WHERE revision = '([\w-]+)'/.exec(Expression)?.[1];
  if (!revision) return refuse('ValidationError', `Error in expression '${Id}': Invalid syntax`);
  if ((MetricStat?.Period ?? Period) !== STEP) return refuse('ValidationError', 'Period is required');
  const found = seriesOf(revision, StartTime, EndTime);
  const next = Number(NextToken) + CLOUDWATCH_PAGE;
  const MetricDataResults = (found.length > 0 ? found : [{ pod: 'errors', buckets: [] }]).map(({ pod, buckets }) => {
    const points = buckets.filter(hasValue).reverse();
    const StatusCode = points.length > next ? 'PartialData' : 'Complete';
    return cloudWatchResult(points.slice(Number(NextToken), next), { Id, Label: pod, StatusCode });
  });
  const goesOn = MetricDataResults.some(({ StatusCode }) => StatusCode === 'PartialData');
  return json({ MetricDataResults, Messages: [], ...(goesOn && { NextToken: String(next) }) });
}

export function newRelicReply(results, metadata = { messages: [] }) {
  return { data: { actor: { account: { nrql: { results, metadata } } } } };
}

export function newRelicError(errorClass, message) {
  const path = ['actor', 'account', 'nrql'];
  return { data: { actor: { account: { nrql: null } } }, errors: [{ message, path, extensions: { errorClass } }] };
}

export function newRelic({ path, headers, body }) {
  const { query, variables } = JSON.parse(body);
  if (path !== '/graphql' || !query.startsWith('query ') || variables.accountId !== 1234567) return json({}, 400);
  if (!headers['api-key']) return json({ errors: [{ message: 'authentication required' }] }, 401);
  const [, revision, ...times] = /WHERE revision = '([\w-]+)'.* SINCE (\d+) UNTIL (\d+)$/.exec(variables.query) ?? [];
  if (!revision) return json(newRelicError('INVALID_INPUT', 'NRQL Syntax Error: Error at line 1 position 8'));
  const [begin, end] = times.map(Number);
  const series = seriesOf(revision, begin / 1000, end / 1000);
  const rows = series.flatMap(({ pod, buckets }) =>
    buckets.map(({ start, value }) => ({
      ...(series.length > 1 && { facet: pod, pod }),
      beginTimeSeconds: start,
      endTimeSeconds: start + STEP,
      'max.value': value,
    })),
  );
  const messages = rows.length > 0 ? [] : ['No events found -- do you have the correct event type and time range?'];
  return json(newRelicReply(rows, { messages, timeWindow: { begin, end } }));
}

const rfc3339 = (seconds) => new Date(seconds * 1000).toISOString().replace('.000', '');

export function fluxTables(series, type = 'double') {
  const rows = series.flatMap(({ pod, buckets }, table) =>
    buckets.map(({ start, value }) => `,_result,${table},${rfc3339(start + STEP)},${value ?? ''},"${pod},""x"""`),
  );
  const head = [`#datatype,string,long,dateTime:RFC3339,${type},string`, ',result,table,_time,_value,pod'];
  return [...(rows.length > 0 ? head : []), ...rows, '', ''].join('\r\n');
}

export function flux(request) {
  if (request.path !== '/api/v2/query?org=acme') return json({ code: 'not found', message: 'organization name' }, 404);
  const { query, dialect } = JSON.parse(request.body);
  const [, start, stop, revision] = /range\(start: (\S+), stop: (\S+)\)[^]*revision == "([\w-]+)"/.exec(query) ?? [];
  if (!revision || dialect.annotations.join() !== 'datatype')
    return json({ code: 'invalid', message: 'compilation failed: error @1:1-1:5' }, 400);
  return [200, fluxTables(seriesOf(revision, Date.parse(start) / 1000, Date.parse(stop) / 1000))];
}

/** Somebody's own service. */
export function reports(request) {
  const [, revision] = /^\/api\/revisions\/([\w-]+)\?/.exec(request.path) ?? [];
  if (!revision) return json({ error: 'not found' }, 404);
  const { from, to } = Object.fromEntries(parametersOf(request));
  const rates = seriesOf(revision, Number(from), Number(to)).map(({ buckets }) =>
    buckets.some(hasValue) ? Math.max(...buckets.filter(hasValue).map(({ value }) => value)) : null,
  );
  return json({ error: null, data: rates.length > 0 ? [{ rate: rates.length > 1 ? rates : rates[0] }] : [] });
}
