import * as z from 'zod';
import type { Connection } from '../../connection.js';
import { languageOf } from '../../language.js';
import type { Series, Window } from '../../points.js';
import { PARTIAL } from '../../replies.js';
import { secondsIn } from './duration.js';
import { replies } from './replies.js';

/** Grafana's name for it. */
const TIME_FILTER = /\$timeFilter\b/g;

/** The statement less its subqueries, which inherit its window. */
function outermost(code: string): string {
  const open: boolean[] = [];
  let kept = '';
  for (const [token] of code.matchAll(/\(\s*SELECT\b|[^]/gi)) {
    if (token.startsWith('(')) open.push(token.length > 1);
    if (!open.includes(true)) kept += token;
    if (token === ')') open.pop();
  }
  return kept;
}

/**
 * Only the server can tell a regular expression from a division, and so where a string begins. These checks therefore
 * read the strings too. One that holds only a name, with no `--`, is skipped: if it were code, no target could follow.
 */
function writeError(query: string): string | undefined {
  if (query.slice(0, -1).includes(';')) return 'must be one statement, with no ";" even in a string';
  const writes = [...query.matchAll(/'(?:[\w.]|-(?!-))*'|(?<![a-z_])(into)\b/gi)].some(([, into]) => into);
  return writes ? 'may not have the word INTO, which writes' : undefined;
}

export const INFLUXQL = languageOf({
  tokensOf: (text) =>
    text.matchAll(
      /(?<comment>--.*|\/\*[^]*?(?:\*\/|$))|(?<quoted>"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|(?<pattern>[=!]~\s*\/(?:\\.|[^/\\])*\/?)|(?<unclosed>["'][^]*)/g,
    ),
  range: (seconds) => `${seconds}s`,
  queryError(query, code) {
    if (!/^SELECT\b/i.test(query)) return 'must be a SELECT';
    const error = writeError(query);
    if (error) return error;
    if (/\bnow\s*\(|\btime\s*[<>=]/i.test(code)) return 'may not set a time of its own; write $timeFilter';
    return outermost(code).match(TIME_FILTER)
      ? undefined
      : 'must have $timeFilter in its outermost WHERE, for the window';
  },
});

const partial = z.boolean().optional();
const seriesSchema = z.object({
  columns: z.array(z.string()),
  values: z.array(z.array(z.unknown())).default([]),
  partial,
});
const replySchema = z.object({
  error: z.string().optional(),
  results: z
    .array(z.object({ error: z.string().optional(), series: z.array(seriesSchema).default([]), partial }))
    .default([]),
});

export async function askInfluxQl(
  connection: Connection,
  db: string,
  query: string,
  { start, end }: Window,
  signal: AbortSignal,
): Promise<Series[]> {
  const q = query.replace(TIME_FILTER, `(time >= ${start}s AND time < ${end}s)`);
  const reply = await connection.send({ path: '/query', parameters: { db, q, epoch: 'ms' } }, signal);
  const { results, error = results[0]?.error } = replies.json(reply, replySchema);
  if (error !== undefined) throw replies.failure(error);
  const [result] = results;
  if (!result || results.length > 1) throw replies.malformed();
  if ([result, ...result.series].some((each) => each.partial)) throw replies.error(PARTIAL);

  const seconds = secondsIn(/\btime\s*\(\s*(\w+)/i.exec(outermost(INFLUXQL.codeOf(query)))?.[1]);
  return result.series.map(({ columns, values }) => {
    if (columns.length !== 2) throw new Error(`the query gives ${columns.length - 1} columns, not one`);
    return values.map(([ms, value]) => {
      if (typeof ms !== 'number' || (value !== null && typeof value !== 'number')) throw replies.malformed();
      return { value, ...(seconds && { bucket: { start: ms / 1000, end: ms / 1000 + seconds } }) };
    });
  });
}
