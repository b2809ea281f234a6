import * as z from 'zod';
import { authorizerOf, checkServer, serverFields } from '../auth/authorizers.js';
import { Connection, FORM } from '../connection.js';
import { languageOf } from '../language.js';
import type { Point, Series, Window } from '../points.js';
import { Replies, SYNTAX } from '../replies.js';
import { paceFields, thresholdClient } from '../source-type.js';

const TOKEN = /"[^"]*"|'[^']*'|\\.|[^]/g;

/** Graphite reads a target as far as it makes sense, and ignores the rest: `a / b` is `a`. */
function targetError(target: string): string | undefined {
  const open: string[] = [];
  let outer = '';
  for (const [token] of target.matchAll(TOKEN)) {
    if (token === '"' || token === "'") return 'has a quote that is not closed';
    if (token === ')' || token === '}') {
      if (open.pop() !== token) return `has a "${token}" that closes nothing`;
    } else if (open.length === 0) outer += token === '{' || token.startsWith('\\') ? 'x' : token;
    if (token === '(' || token === '{') open.push(token === '(' ? ')' : '}');
  }
  if (open.length > 0) return `lacks a "${open.join('')}"`;
  const [first = '', ...piped] = outer.split('|').map((each) => each.trim());
  const isCall = (text: string): boolean => /^\w+\s*\($/.test(text);
  const isOne = (isCall(first) || /^[^\s,("']+$/.test(first)) && piped.every(isCall);
  return isOne ? undefined : 'must be one path or function; for arithmetic, use functions such as divideSeries';
}

const LANGUAGE = languageOf({
  // A dot would add a level to a path.
  unsafe: /[^\w-]/,
  range: (seconds) => `${seconds}s`,
  queryError: targetError,
});

const replies = new Replies('Graphite', [
  [/unknown function/i, 'the query calls an unknown function'],
  [/ParseException/, SYNTAX],
  [/Invalid parameters|positional argument/, 'a function has the wrong arguments'],
]);

/** Infinity is written as 1e9999, which `z.number` refuses. */
const value = z.custom<number | null>((each) => each === null || typeof each === 'number');
const replySchema = z.array(z.object({ datapoints: z.array(z.tuple([value, z.number()])) }));

/** The reply gives no step. A lone point cannot be told from the start of a long bucket. */
function pointsOf(datapoints: [number | null, number][]): Point[] {
  const [first, second] = datapoints;
  const step = first && second ? second[1] - first[1] : Infinity;
  return datapoints.map(([value, start]) => ({ value, bucket: { start, end: start + step } }));
}

async function ask(
  connection: Connection,
  target: string,
  { start, end }: Window,
  signal: AbortSignal,
): Promise<Series[]> {
  // It leaves out `from`, and includes `until`. The point there is not judged, but shows where the one before ends.
  const form = new URLSearchParams({
    target,
    from: String(start - 1),
    until: String(end),
    format: 'json',
    noCache: 'true',
  });
  const reply = await connection.send({ path: '/render', headers: FORM, body: form.toString() }, signal);
  return replies.json(reply, replySchema).map(({ datapoints }) => pointsOf(datapoints));
}

export const graphite = z
  .strictObject({ ...paceFields({ delaySeconds: 60, bucketSeconds: 60, maxConcurrentQueries: 4 }), ...serverFields })
  .superRefine(checkServer)
  .transform((settings) =>
    thresholdClient(
      settings,
      LANGUAGE,
      ask.bind(undefined, new Connection(replies.vendor, settings, authorizerOf(settings))),
    ),
  );
