import { isAlias, isCollection, isMap, isNode, isPair, isScalar, isSeq, type Document } from 'yaml';
import { MAX_DEPTH, YamlError } from './yaml-documents.js';

const MAX_ALIASES = 1000;
const MAX_ALIASED_NODES = 200_000;

/**
 * Throws for a syntax error, or else for repeated keys and aliases that would expand without bound, in one pass. The parser's own
 * check of keys takes quadratic time, and its limit on aliases refuses an anchor that is merely used often.
 */
export function checkStructure(document: Document): void {
  const [syntax] = document.errors;
  if (syntax) throw new YamlError(syntax.pos[0], syntax.message);

  const anchorSizes = new Map<string, number>();
  let [aliases, aliasedNodes] = [0, 0];
  const refuse = (node: unknown, reason: string): never => {
    throw new YamlError((isNode(node) ? node.range?.[0] : undefined) ?? 0, reason);
  };

  const sizeOf = (node: unknown, depth: number): number => {
    if (!isNode(node)) return 0;
    if (depth > MAX_DEPTH) return refuse(node, `it is nested more than ${MAX_DEPTH} levels deep`);
    if (isAlias(node)) {
      const size = anchorSizes.get(node.source);
      if (size === undefined) return refuse(node, `the alias *${node.source} follows no complete anchor of that name`);
      aliasedNodes += size;
      if (++aliases > MAX_ALIASES) return refuse(node, `it has more than ${MAX_ALIASES} aliases`);
      if (aliasedNodes <= MAX_ALIASED_NODES) return size;
      return refuse(node, `its aliases expand to more than ${MAX_ALIASED_NODES} values`);
    }
    if (node.anchor) anchorSizes.delete(node.anchor);
    // A long string counts as several values, because each alias copies it.
    let size = isScalar(node) ? Math.ceil((String(node.value).length + 1) / 100) : 1;
    const keys = new Set<unknown>();
    for (const item of isCollection(node) ? node.items : []) {
      if (!isPair(item)) size += sizeOf(item, depth + 1);
      else if (isCollection(item.key)) refuse(item.key, 'a key must be plain text');
      else {
        const key = isScalar(item.key) ? item.key.value : item.key;
        if (keys.has(key)) refuse(item.key, `the key ${JSON.stringify(key)} appears twice; is a "---" missing?`);
        keys.add(key);
        size += sizeOf(item.key, depth + 1) + sizeOf(item.value, depth + 1);
      }
    }
    if (node.anchor) anchorSizes.set(node.anchor, size);
    return size;
  };

  sizeOf(document.contents, 0);
}

export function offsetOf(document: Document, path: PropertyKey[]): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const key of path) {
    if (isAlias(node)) node = node.resolve(document);
    const pairs = isMap(node) ? node.items : [];
    const pair = pairs.find((each) => isScalar(each.key) && String(each.key.value) === key);
    node = isSeq(node) ? node.items[Number(key)] : pair?.value;
    const marker = pair?.key ?? node;
    if (!isNode(marker)) break;
    offset = marker.range?.[0] ?? offset;
  }
  return offset;
}
