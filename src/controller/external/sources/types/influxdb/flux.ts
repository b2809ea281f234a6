import type { Connection } from '../../connection.js';
import { languageOf } from '../../language.js';
import type { Point, Series, Window } from '../../points.js';
import { secondsIn } from './duration.js';
import { replies } from './replies.js';

/** The names that InfluxDB's own dashboards use. */
const RANGE = 'range(start: v.timeRangeStart, stop: v.timeRangeStop)';
const NUMBER_TYPES = ['double', 'long', 'unsignedLong'];

interface Restriction {
  /** What must follow the word. Unset if it may not appear at all. */
  before?: RegExp;
  cause: string;
}

const REACHES = 'which writes, or reaches another server';
/** With no import, only these can write, take a `host`, or change how the rest is run. */
const RESTRICTED: Record<string, Restriction> = {
  to: { cause: `may not have the word "to", ${REACHES}` },
  wideTo: { cause: `may not have the word "wideTo", ${REACHES}` },
  buckets: { cause: `may not have the word "buckets", ${REACHES}` },
  cardinality: { cause: `may not have the word "cardinality", ${REACHES}` },
  option: { cause: 'may not set an option' },
  from: {
    before: /^\s*\(\s*bucket\s*:\s*"[^"\\$]*"\s*\)/,
    cause: 'may have the word "from" only as from(bucket: "NAME")',
  },
  import: {
    before: /^\s*"(array|date|dict|interpolate|join|math|regexp|strings|types)"/,
    cause: 'may import only array, date, dict, interpolate, join, math, regexp, strings and types, with no alias',
  },
  range: {
    before: /^\s*\(\s*start\s*:\s*v\.timeRangeStart\s*,\s*stop\s*:\s*v\.timeRangeStop\s*\)/,
    cause: `may have the word "range" only as ${RANGE}`,
  },
};

/**
 * Only the server can tell a regular expression from a division, and so where a string begins. This therefore reads the
 * strings too. One that holds only a name is skipped: if it were code, it could neither call nor bind anything.
 */
function restrictionError(query: string): string | undefined {
  for (const { 0: word, index } of query.matchAll(/"[\w.-]*"|[\w\u00b5]+/g)) {
    // A duration or a time ends where its unit does, so `1sto(…)` calls `to`.
    const isWord = (name: string): boolean => (/^\d/.test(word) ? word.endsWith(name) : word === name);
    const [, restriction] = Object.entries(RESTRICTED).find(([name]) => isWord(name)) ?? [];
    if (restriction && !restriction.before?.test(query.slice(index + word.length))) return restriction.cause;
  }
  return undefined;
}

function bucketSecondsOf(code: string): number | undefined {
  return secondsIn(/\bevery\s*:\s*(\w+)/.exec(code)?.[1]);
}

/** The reply does not say what time a row stands for, so the query must. */
function windowError(code: string): string | undefined {
  if (!/\brange\b/.test(code)) return `must have ${RANGE}, for the window`;
  if (/\bwindow\s*\(/.test(code)) return 'may not call window; use aggregateWindow';
  if (!/\baggregateWindow\b/.test(code)) return undefined;
  const lengths = new Set([...code.matchAll(/\bevery\s*:\s*(\w+)/g)].map(([, every]) => every));
  return lengths.size === 1 && bucketSecondsOf(code) && !/\b(?:offset|period|timeSrc)\s*:/.test(code)
    ? undefined
    : 'must give aggregateWindow one duration as every, such as 10s, and no offset, period or timeSrc';
}

export const FLUX = languageOf({
  tokensOf: (text) =>
    text.matchAll(
      /(?<comment>\/\/.*)|(?<quoted>"(?:\\[^]|[^"\\])*")|(?<pattern>[=!]~\s*\/(?:\\.|[^/\\])*\/?)|(?<unclosed>"[^]*)/g,
    ),
  range: (seconds) => `${seconds}s`,
  queryError: (query, code) => restrictionError(query) ?? windowError(code),
});

/** Each row by its header. `#type` is the type of its `_value`. */
async function rowsOf(csv: string): Promise<Record<string, string | undefined>[]> {
  const { parse } = await import('csv-parse/sync');
  let lines: string[][];
  try {
    lines = parse(csv, { relax_column_count: true, skip_empty_lines: true });
  } catch {
    // The parser's error quotes the reply.
    throw replies.malformed();
  }
  let [types, header]: (string[] | undefined)[] = [];
  return lines.flatMap((cells) => {
    if (cells[0] === '#datatype') [types, header] = [cells, undefined];
    else if (cells.length !== types?.length) throw replies.malformed();
    else if (!header) header = cells;
    else
      return {
        ...Object.fromEntries(header.map((name, at) => [name, cells[at]])),
        '#type': types[header.indexOf('_value')],
      };
    return [];
  });
}

export async function askFlux(
  connection: Connection,
  org: string,
  text: string,
  { start, end }: Window,
  signal: AbortSignal,
): Promise<Series[]> {
  const time = (seconds: number): string => new Date(seconds * 1000).toISOString();
  const query = text.replace(/\bv\.timeRangeStart\b/g, time(start)).replace(/\bv\.timeRangeStop\b/g, time(end));
  const body = JSON.stringify({ query, type: 'flux', dialect: { header: true, annotations: ['datatype'] } });
  const request = { path: '/api/v2/query', parameters: { org }, headers: { 'content-type': 'application/json' }, body };
  const rows = await rowsOf(replies.text(await connection.send(request, signal)));
  // An error is a table of its own, which may follow good ones.
  const failed = rows.find((row) => row.table === undefined);
  if (failed) throw replies.failure(failed.error ?? '');

  const seconds = bucketSecondsOf(FLUX.codeOf(text));
  const series = new Map<string, Point[]>();
  for (const { result = '', table = '', _value: cell, _time: stamp, '#type': type = '' } of rows) {
    if (cell === undefined) throw new Error('the query gives no column _value');
    const value = cell === '' ? null : Number(cell.replace('Inf', 'Infinity'));
    if (!NUMBER_TYPES.includes(type) || (Number.isNaN(value) && cell !== 'NaN')) throw replies.malformed();
    // A bucket is stamped with its end, or with the window's if that cuts it short.
    const stop = seconds && stamp && Math.ceil(Date.parse(stamp) / 1000 / seconds) * seconds;
    const points = series.get(`${table} ${result}`) ?? [];
    points.push({ value, ...(stop && { bucket: { start: stop - seconds, end: stop } }) });
    series.set(`${table} ${result}`, points);
  }
  return [...series.values()];
}
