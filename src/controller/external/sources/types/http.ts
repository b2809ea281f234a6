import * as z from 'zod';
import { placeholdersIn } from '../../../../core/analysis/template.js';
import { isRecord, parseJson } from '../../../../core/objects/json.js';
import { authorizerOf, checkServer, serverFields } from '../auth/authorizers.js';
import { Connection } from '../connection.js';
import { languageOf, type Language } from '../language.js';
import type { Series, Window } from '../points.js';
import { PARTIAL, Replies } from '../replies.js';
import { paceFields, thresholdClient } from '../source-type.js';

const TIME = /\{\{(start|end)\}\}/g;
const NUMBER = /^(NaN|-?\d+(\.\d+)?([eE][+-]?\d+)?)$/;
const TIME_FORMATS = {
  seconds: String,
  milliseconds: (seconds: number) => String(seconds * 1000),
  rfc3339: (seconds: number) => new Date(seconds * 1000).toISOString().replace('.000', ''),
};

const settingsSchema = z.strictObject({
  ...paceFields({ delaySeconds: 0, maxConcurrentQueries: 4 }),
  ...serverFields,
  timeFormat: z.enum(['seconds', 'milliseconds', 'rfc3339']).default('seconds'),
  /** The server knows only the present, so a query need not name the window. */
  instant: z.boolean().default(false),
  errorsAt: z.array(z.string().startsWith('/')).default(['/error', '/errors']),
});

type Settings = z.output<typeof settingsSchema>;

const replies = new Replies('the server');

/** A query is a URL below the source's, with a JSON Pointer as its fragment, as in RFC 6901. */
function partsOf(query: string): { path: string; parameters: URLSearchParams; pointer: string | undefined } {
  const [, path = '', search = '', pointer] = /^([^?#]*)(\?[^#]*)?(?:#([^]*))?$/.exec(query) ?? [];
  return {
    path: path === '' || path.startsWith('/') ? path : `/${path}`,
    parameters: new URLSearchParams(search),
    pointer,
  };
}

/** Servers and proxies differ in what they decode and normalise, so a path may have nothing that any of them would. */
function pathError(path: string): string | undefined {
  if (path.includes('//')) return "must be a path below the source's url, with no host and no empty segment";
  const [character] = /[^\w\-.~/:@,=]/.exec(path.replace(TIME, '0')) ?? [];
  if (character) return `may not have ${JSON.stringify(character)} in its path`;
  return path.split('/').some((segment) => segment === '.' || segment.startsWith('..'))
    ? 'may not have "." or ".." in its path'
    : undefined;
}

function languageFor({ instant }: Settings, connection: Connection): Language {
  return languageOf({
    range: String,
    whenSent: ['start', 'end'],
    queryError(query) {
      const { path, parameters, pointer } = partsOf(query);
      if (pointer === undefined || !/^(\/|$)/.test(pointer))
        return 'must end in "#" and a JSON Pointer to the number, such as #/data/0/value';
      const error = pathError(path);
      if (error) return error;
      // Some frameworks read `a[]` as `a` and `a.b` as `a_b`, and let `_method` turn a GET into a write.
      const taken = (name: string): boolean =>
        [name, name.replace(/\[[^]*/, ''), name.replaceAll('.', '_')].some((each) => connection.setsParameter(each));
      const name = [...parameters.keys()].find((each) => !/^[a-z$][\w$.[\]-]*$/i.test(each) || taken(each));
      if (name !== undefined) return `may not set the parameter ${JSON.stringify(name)}`;
      const times = placeholdersIn(query.slice(0, query.indexOf('#')));
      return instant || (times.includes('start') && times.includes('end'))
        ? undefined
        : 'must give the server {{start}} and {{end}}, unless the source has "instant: true"';
    },
  });
}

function isEmpty(value: unknown): boolean {
  return value === null || (typeof value === 'object' && Object.keys(value).length === 0);
}

/** Null if the way ends at nothing, such as an empty list, and undefined if it leads astray. */
function valueAt(json: unknown, pointer: string): unknown {
  let value = json;
  for (const step of pointer.split('/').slice(1)) {
    if (isEmpty(value)) return null;
    const key = step.replaceAll('~1', '/').replaceAll('~0', '~');
    if (Array.isArray(value)) value = /^\d+$/.test(key) ? value[Number(key)] : undefined;
    else value = isRecord(value) && Object.hasOwn(value, key) ? value[key] : undefined;
  }
  return isEmpty(value) ? null : value;
}

function numberOf(value: unknown): number | null {
  if (value === null || typeof value === 'number') return value;
  if (typeof value === 'string' && NUMBER.test(value)) return Number(value);
  throw replies.error(value === undefined ? 'with nothing at the pointer' : 'with no number at the pointer');
}

/** A number of errors is a measurement, and so is what the query itself points at. */
function tellsOfError(json: unknown, errorAt: string, pointer: string): boolean {
  const value = valueAt(json, errorAt);
  const isCount =
    errorAt.endsWith('/errors') && (typeof value === 'number' || (typeof value === 'string' && NUMBER.test(value)));
  return Boolean(value) && !isCount && !`${pointer}/`.startsWith(`${errorAt}/`);
}

async function ask(
  connection: Connection,
  settings: Settings,
  query: string,
  window: Window,
  signal: AbortSignal,
): Promise<Series[]> {
  const timed = query.replace(TIME, (_whole, name: keyof Window) => TIME_FORMATS[settings.timeFormat](window[name]));
  const { path, parameters, pointer = '' } = partsOf(timed);
  const reply = await connection.send({ path, parameters, headers: { accept: 'application/json' } }, signal);
  if (reply.code === 204) return [];
  const json = parseJson(replies.text(reply));
  if (json === undefined) throw replies.error('not with JSON');
  if (settings.errorsAt.some((each) => tellsOfError(json, each, pointer))) throw replies.failure('');
  if (/rel="?next\b/i.test(String(reply.headers.link))) throw replies.error(`${PARTIAL}: it has a next page`);
  return [[{ value: numberOf(valueAt(json, pointer)) }]];
}

export const http = settingsSchema.superRefine(checkServer).transform((settings) => {
  const connection = new Connection(replies.vendor, settings, authorizerOf(settings));
  return thresholdClient(settings, languageFor(settings, connection), ask.bind(undefined, connection, settings));
});
