import type { LabelSelector } from './kinds.js';
import type { Labels } from './object.js';

export function selects(selector: Labels, labels: Labels | undefined): boolean {
  return Object.entries(selector).every(([key, value]) => labels?.[key] === value);
}

export function matchesSelector(selector: LabelSelector, labels: Labels = {}): boolean {
  const { matchLabels = {}, matchExpressions = [] } = selector;
  const meets = matchExpressions.every(({ key, operator, values }) => {
    const present =
      Object.hasOwn(labels, key) && (!operator.endsWith('In') || (values ?? []).includes(labels[key] ?? ''));
    return present === (operator === 'In' || operator === 'Exists');
  });
  return meets && selects(matchLabels, labels);
}

/** The selector in the syntax of a list request. */
export function selectorQuery({ matchLabels = {}, matchExpressions = [] }: LabelSelector): string {
  const expressions = matchExpressions.map(({ key, operator, values = [] }) => {
    if (operator === 'Exists') return key;
    if (operator === 'DoesNotExist') return `!${key}`;
    return `${key} ${operator.toLowerCase()} (${values.join(',')})`;
  });
  return [...Object.entries(matchLabels).map(([key, value]) => `${key}=${value}`), ...expressions].join(',');
}
