// A server's errors may quote credentials, and series of any namespace. So they are recognised, and put in our words.
import type * as z from 'zod';
import { parseJson } from '../../../core/objects/json.js';
import type { Reply } from './connection.js';

export type Wordings = [RegExp, string][];

export const SYNTAX = 'the query has a syntax error';
export const CREDENTIALS = 'it refuses the credentials, or they lack a permission';
export const TIMED_OUT = 'the query timed out';
export const PARTIAL = 'the answer is partial';

function meaningOf(code: number): string {
  if (code === 401 || code === 403) return CREDENTIALS;
  if (code === 404) return 'it has nothing at that URL';
  if (code >= 300 && code < 400) return 'redirects are not followed';
  if (code >= 400 && code < 500) return 'it refuses the query; run it there to see why';
  return code >= 500 ? 'it has failed or is down' : 'run the query there to see why';
}

/** Reads the replies of one type of server. */
export class Replies {
  constructor(
    readonly vendor: string,
    private readonly wordings: Wordings = [],
  ) {}

  /** For an error whose cause is in our words already. */
  error(cause: string, code = 200): Error {
    return new Error(`${this.vendor} answered ${code}${code === 200 ? ', but' : ':'} ${cause}`);
  }

  /** For an error in the server's words. */
  failure(text: string, code = 200): Error {
    const cause = this.wordings.find(([pattern]) => pattern.test(text))?.[1];
    return this.error(cause ?? `${code === 200 ? 'with an error; ' : ''}${meaningOf(code)}`, code);
  }

  malformed(): Error {
    return this.error('not with numbers');
  }

  /** The body of a 200. Throws for any other reply. */
  text({ code, text }: Reply): string {
    if (code !== 200) throw this.failure(text, code);
    return text;
  }

  json<T>(reply: Reply, schema: z.ZodType<T>): T {
    const parsed = schema.safeParse(parseJson(this.text(reply)));
    if (!parsed.success) throw this.malformed();
    return parsed.data;
  }
}
