import { selectorQuery } from '../../core/objects/selector.js';
import type { Selection } from '../../core/reconcile/ports.js';
import type { Scope } from '../../kube/client.js';

/** Keeps a request's line to a few kilobytes, which a proxy in front of the API server may insist on. */
const MAX_MERGED = 50;

function merged(group: Selection[]): Scope {
  const { namespace, selector: { matchLabels = {}, matchExpressions = [] } = {} } = group[0] ?? {};
  const anyOf = Object.keys(matchLabels).map((key) => ({
    key,
    operator: 'In',
    values: [...new Set(group.map(({ selector }) => selector.matchLabels?.[key] ?? ''))],
  }));
  return { namespace, labelSelector: selectorQuery({ matchExpressions: [...anyOf, ...matchExpressions] }) };
}

/** Fewer lists that give at least the same objects. Selectors of one namespace with the same keys share a list. */
export function mergeSelections(selections: Selection[]): Scope[] {
  const alike = new Map<string, Selection[]>();
  for (const selection of selections) {
    const { matchLabels = {}, matchExpressions = [] } = selection.selector;
    const key = JSON.stringify([selection.namespace, Object.keys(matchLabels).sort(), matchExpressions]);
    const group = alike.get(key) ?? [];
    alike.set(key, group);
    group.push(selection);
  }
  return [...alike.values()].flatMap((group) =>
    Array.from({ length: Math.ceil(group.length / MAX_MERGED) }, (_, index) =>
      merged(group.slice(index * MAX_MERGED, (index + 1) * MAX_MERGED)),
    ),
  );
}
