// An administrator may have put a credential anywhere in the file by mistake. So no error here quotes a value.
import { readFileSync } from 'node:fs';
import { parseDocument } from 'yaml';
import * as z from 'zod';
import { describeErrors, type FieldError } from '../../../core/api/field-error.js';
import { isRecord } from '../../../core/objects/json.js';
import { SOURCE_TYPES } from './registry.js';
import type { SourceClient } from './source-type.js';

/** The source of the checks that name none. */
export const DEFAULT_SOURCE = 'default';

const MAX_FILE_BYTES = 1024 * 1024;
const NAME = /^[a-z0-9][a-z0-9-]{0,62}$/;

const accessSchema = z.object({
  namespaces: z.array(z.string().regex(NAME, 'must be the name of a namespace')).optional(),
});

export interface Entry {
  /** Unset for all. */
  namespaces?: string[];
  /** Or what is wrong with the entry. */
  client: SourceClient | string;
}

/** `{ token:abc }` makes the value a part of the key. */
function shown(key: PropertyKey): string {
  const [start = ''] = /^[\w-]{0,24}/.exec(String(key)) ?? [];
  return start === String(key) ? start : `${start.length < 24 ? start : ''}…`;
}

function errorsOf(issue: z.core.$ZodIssue): FieldError[] {
  const at = (...keys: PropertyKey[]): string => [...issue.path, ...keys].map(shown).join('.') || 'it';
  if (issue.code === 'invalid_key') return [{ field: at(), cause: 'is not a name that can be set' }];
  if (issue.code !== 'unrecognized_keys') return [{ field: at(), cause: issue.message }];
  return issue.keys.map((key) => ({ field: at(key), cause: 'is not a field' }));
}

function describe({ issues }: z.ZodError): string {
  return describeErrors(issues.flatMap(errorsOf));
}

function clientOf(name: string, { type, ...settings }: Record<string, unknown>): SourceClient | string {
  if (name === 'sources' && type === undefined) return 'the file is a map by name, with no "sources" above it';
  const schema = typeof type === 'string' ? SOURCE_TYPES.get(type) : undefined;
  if (!schema) return `type: must be one of ${[...SOURCE_TYPES.keys()].join(', ')}`;
  if (name === DEFAULT_SOURCE && type !== 'prometheus') return 'type: must be prometheus, for the default source';
  const { data, error } = schema.safeParse(settings, {
    error: ({ input }) => (input === undefined ? 'is required' : undefined),
  });
  return data ?? describe(error);
}

function entryOf(name: string, value: unknown): Entry {
  if (!NAME.test(name)) return { client: 'its name must be at most 63 lowercase letters, digits and hyphens' };
  if (!isRecord(value)) return { client: 'it must be a map with a type' };
  const { namespaces, ...settings } = value;
  const access = accessSchema.safeParse({ namespaces });
  return access.success ? { ...access.data, client: clientOf(name, settings) } : { client: describe(access.error) };
}

function contentsOf(path: string): unknown {
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    throw new Error(`it cannot be read (${(error as NodeJS.ErrnoException).code ?? 'unknown error'})`, {
      cause: error,
    });
  }
  if (bytes.length > MAX_FILE_BYTES) throw new Error(`it is longer than ${MAX_FILE_BYTES} bytes`);
  if (bytes.includes(0)) throw new Error('it is not UTF-8');
  const document = parseDocument(new TextDecoder().decode(bytes), { merge: true, logLevel: 'error' });
  const [error] = document.errors;
  if (error) throw new Error(`line ${error.linePos?.[0].line ?? 1} is not valid YAML (${error.code})`);
  try {
    return document.toJS();
  } catch {
    throw new Error('it has an alias that leads nowhere, or too many');
  }
}

/** Throws only if the whole file is of no use. */
export function readSourcesFile(path: string): Map<string, Entry> {
  const contents = contentsOf(path) ?? {};
  if (!isRecord(contents)) throw new Error('it must be a map of sources by name');
  return new Map(
    Object.entries(contents).map(([name, value]) => [NAME.test(name) ? name : shown(name), entryOf(name, value)]),
  );
}
