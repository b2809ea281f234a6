import type * as z from 'zod';
import { toDotPath } from 'zod/v4/core';
import type { Manifest, Path } from '../common/manifests/manifests.js';

/** For one object. Finding a line takes time that grows with the object, and nobody reads more. */
export const MAX_FINDINGS = 100;

export interface Finding {
  file: string;
  line: number;
  severity: 'error' | 'warning' | 'note';
  message: string;
}

/** Parses the field path at the start of a text such as `spec.steps[0].labels["a.b"] is …`. */
function leadingPath(text: string): Path {
  const parts = text.matchAll(/\.?([\w/-]+)|\[(\d+)\]|\["([^"]*)"\]/gy);
  return [...parts].map(([, name, index, quoted]) => name ?? quoted ?? Number(index));
}

export function findingAt({ file, lineOf }: Manifest, path: Path, cause: string): Finding {
  return { file, line: lineOf(path), severity: 'error', message: `${toDotPath(path)}: ${cause}` };
}

/** Places a message of the validating webhook at the line of the field with which it begins. */
export function findingOf({ file, lineOf }: Manifest, severity: Finding['severity'], message: string): Finding {
  return { file, line: lineOf(leadingPath(message)), severity, message };
}

function causeOf(issue: z.core.$ZodRawIssue): string | undefined {
  const { code, input } = issue;
  if (code !== 'invalid_type' && code !== 'invalid_union') return undefined;
  if (input === undefined) return 'is required';
  const kinds: Record<string, string> = {
    array: 'a list',
    object: 'a mapping',
    record: 'a mapping',
    string: 'text',
    boolean: 'true or false',
  };
  const expected =
    code === 'invalid_union' ? 'a whole number or a percentage' : (kinds[issue.expected] ?? 'a whole number');
  if (typeof input === 'object') return `must be ${expected}, not ${Array.isArray(input) ? 'a list' : 'a mapping'}`;
  const cause = `must be ${expected}, not ${JSON.stringify(input).slice(0, 60)}`;
  if (expected !== 'text') return cause;
  return `${cause}; ${['traffic', 'mirror'].includes(String(issue.path?.at(-1))) ? 'write a percentage such as 20%' : 'put it in quotes'}`;
}

export function parseManifest<T>(manifest: Manifest, schema: z.ZodType<T>): { data?: T; findings: Finding[] } {
  const { data, error } = schema.safeParse(manifest.value, { error: causeOf });
  return {
    data,
    findings: error?.issues.slice(0, MAX_FINDINGS).map(({ path, message }) => findingAt(manifest, path, message)) ?? [],
  };
}

export function describeFinding({ file, line, severity, message }: Finding): string {
  return `${file}:${line}: ${severity === 'error' ? '' : `${severity}: `}${message}`;
}
