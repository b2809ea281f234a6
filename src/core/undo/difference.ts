import { digest, isRecord, sameJson } from '../objects/json.js';
import type { Change } from './undo-record.js';

/** The smallest fields that differ. A list counts as one field. */
export function changesBetween(original: unknown, written: unknown, path: string[] = []): Change[] {
  if (sameJson(original, written)) return [];
  if (!isRecord(original) || !isRecord(written)) return [{ path, original, written }];
  return Object.keys({ ...original, ...written })
    .sort()
    .flatMap((key) => changesBetween(original[key], written[key], [...path, key]));
}

/** Whether `live` is `wanted`, or that with further members in its objects. */
export function contains(live: unknown, wanted: unknown): boolean {
  if (Array.isArray(wanted) && Array.isArray(live))
    return live.length === wanted.length && wanted.every((item, index) => contains(live[index], item));
  if (!isRecord(wanted) || !isRecord(live)) return live === wanted;
  return Object.entries(wanted).every(([key, value]) => contains(live[key], value));
}

function leaves(value: unknown, path = ''): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => leaves(item, path));
  if (!isRecord(value)) return [`${path}=${JSON.stringify(value)}`];
  return Object.entries(value).flatMap(([key, member]) => leaves(member, `${path}/${key}`));
}

/** Lists of up to 200 items are compared in full. In longer ones, an item is looked for only near its own place. */
const MAX_COMPARISONS = 40_000;

/** For each item of `from`, the index of the item of `to` that is most like it. Neither is used twice. */
function pair(
  from: unknown[],
  to: unknown[],
  allowed: (item: unknown, index: number) => boolean = () => true,
  certain: (item: unknown, index: number) => boolean = () => false,
): Map<number, number> {
  const theirs = to.map((item) => new Set(leaves(item)));
  const reach = Math.ceil(MAX_COMPARISONS / from.length);
  const candidates = from.flatMap((item, a) => {
    const own = new Set(leaves(item));
    const first = Math.max(0, a - reach);
    return theirs.slice(first, a + reach + 1).map((other, offset) => {
      const b = first + offset;
      if (sameJson(item, to[b]) || certain(item, b)) return { a, b, likeness: 2 };
      const shared = [...own].filter((leaf) => other.has(leaf)).length;
      return { a, b, likeness: allowed(item, b) ? shared / (own.size + other.size - shared) : 0 };
    });
  });
  const pairs = new Map<number, number>();
  const taken = new Set<number>();
  for (const { a, b } of candidates.filter(({ likeness }) => likeness > 0).sort((x, y) => y.likeness - x.likeness)) {
    if (pairs.has(a) || taken.has(b)) continue;
    pairs.set(a, b);
    taken.add(b);
  }
  return pairs;
}

function undoneList(live: unknown[], written: unknown[], original: unknown[]): unknown[] {
  const sources = pair(written, original);
  const known = new Set(leaves(original));
  // An item that we added is recognised only by all of the text that we brought: the canary's name is not enough,
  // because the user's own items may have that too.
  const brought = written.map((item) => leaves(item).filter((leaf) => leaf.endsWith('"') && !known.has(leaf)));
  const liveLeaves = new Map(live.map((item) => [item, new Set(leaves(item))]));
  const hasOurText = (item: unknown, index: number): boolean =>
    brought[index]?.length !== 0 && brought[index]?.every((leaf) => liveLeaves.get(item)?.has(leaf)) === true;
  const ours = pair(
    live,
    written,
    (item, index) => sources.has(index) || contains(item, written[index]) || hasOurText(item, index),
    (item, index) => sameJson(item, original[sources.get(index) ?? -1]),
  );
  const result = live.flatMap((item, index) => {
    const wrote = ours.get(index);
    if (wrote === undefined) return [item];
    const source = sources.get(wrote);
    return source === undefined ? [] : [undone(item, written[wrote], original[source])];
  });
  const kept = new Set(sources.values());
  const present = new Set(result.map((item) => digest([item], 16)));
  for (const [index, item] of original.entries()) {
    if (kept.has(index) || present.has(digest([item], 16))) continue;
    present.add(digest([item], 16));
    result.splice(index, 0, item);
  }
  return result;
}

/** `live` without the step from `original` to `written`. What others have changed since is kept. */
export function undone(live: unknown, written: unknown, original: unknown): unknown {
  if (sameJson(live, written) || (original === undefined && contains(live, written))) return original;
  if (sameJson(written, original) || sameJson(live, original)) return live;
  if (Array.isArray(live) && Array.isArray(written))
    return undoneList(live, written, Array.isArray(original) ? original : []);
  if (!isRecord(live) || !isRecord(written)) return live;
  const before = isRecord(original) ? original : {};
  const keys = Object.keys({ ...before, ...live });
  return Object.fromEntries(keys.map((key) => [key, undone(live[key], written[key], before[key])]));
}
