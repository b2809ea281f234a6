import type { CheckRun } from '../../core/api/analysis.js';
import { paint } from '../common/terminal.js';

function queryLines({ check, source, query, value, error, note }: CheckRun['queries'][number]): string[] {
  const result = error ? paint(`error: ${error}`, 'bad') : paint(`= ${value ?? ''}`, note ? 'attention' : 'good');
  return [
    `${paint(check, 'strong')}${source ? paint(` from ${source}`, 'idle') : ''}`,
    ...query
      .trimEnd()
      .split(/\r?\n/)
      .map((line) => `  ${paint(line)}`),
    `  ${result}${note ? paint(` (${note})`) : ''}`,
  ];
}

export function checkText({ error, queries }: Omit<CheckRun, 'id'>): string[] {
  const lines = [...queries.flatMap(queryLines), ...(error ? [paint(`error: ${error}`, 'bad')] : [])];
  return lines.length > 0 ? lines : ['The Rollout has no check with a query.'];
}
