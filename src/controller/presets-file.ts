import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { BUILT_IN_PRESETS } from '../core/analysis/presets.js';
import { queryErrors } from '../core/analysis/validate.js';
import { presetsSchema, type Presets } from '../core/api/analysis.js';
import { describeErrors } from '../core/api/field-error.js';

/** The built-in presets and those in an administrator's file, which replace built-in ones of the same name. */
export function loadPresets(path: string | undefined): Presets {
  if (path === undefined) return BUILT_IN_PRESETS;
  const { data = {}, error } = presetsSchema.safeParse(parse(readFileSync(path, 'utf8')));
  const errors = [
    ...(error?.issues ?? []).map((issue) => ({ field: issue.path.join('.') || 'the file', cause: issue.message })),
    ...Object.entries(data).flatMap(([name, preset]) => [...queryErrors(preset, name)]),
  ];
  if (errors.length > 0) throw new Error(`${path}: ${describeErrors(errors)}`);
  return new Map([...BUILT_IN_PRESETS, ...Object.entries(data)]);
}
