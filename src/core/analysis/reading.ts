import type { Counts } from '../api/analysis.js';
import type { Check, Selectors } from './checks.js';
import { messageOf } from '../objects/api-error.js';
import type { QueryLanguage } from './source.js';
import { termsOf, type Side } from './template.js';

export type Sides = Record<'canary' | 'stable', Side>;

/** What the metrics source gave for one check and one window. */
export type Reading = { warnings?: string[] } & (
  | { kind: 'value'; value: number }
  | { kind: 'counts'; canary: Counts; stable: Counts }
  | { kind: 'noData' | 'sourceError'; detail: string }
);

/** The check with queries in place of its templates, or why its source's language cannot spell them. */
export function filledIn(check: Check, language: QueryLanguage, sides: Sides, rangeSeconds: number): Check | string {
  const fill = (template: string, side: keyof Sides): string => language.fill(template, sides[side], rangeSeconds);
  const selectors = ({ requests, errors, good }: Selectors, side: keyof Sides): Selectors => ({
    requests: fill(requests, side),
    errors: errors && fill(errors, side),
    good: good && fill(good, side),
  });
  try {
    if (check.kind === 'threshold') return { ...check, query: fill(check.query, 'canary') };
    return { ...check, canary: selectors(check.canary, 'canary'), stable: selectors(check.stable, 'stable') };
  } catch (error) {
    return messageOf(error);
  }
}

export function queryOf(check: Check): string {
  if (check.kind === 'threshold') return check.query;
  const { requests, errors, good = '' } = check.canary;
  const counted = errors ?? good;
  return `${errors ? '' : '1 - '}${termsOf(counted).length > 1 ? `(${counted})` : counted} / ${requests}`;
}
