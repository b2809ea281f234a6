import fc from 'fast-check';
import { numberFrom, SEED } from './explorer/seed.js';

/** Calls `check` with `runs` values of each arbitrary, or with FUZZ times as many. A failure names its SEED. */
export async function fuzz(runs, arbitraries, check) {
  const property = fc.asyncProperty(...arbitraries, async (...values) => void (await check(...values)));
  const numRuns = runs * Number(process.env.FUZZ ?? 1);
  await fc.assert(property, { numRuns, seed: numberFrom(SEED), includeErrorInReport: true }).catch((error) => {
    throw Object.assign(error, { message: `with SEED=${SEED}: ${error.message}` });
  });
}

/** Text made of the pieces that a parser gives a meaning to. */
export function textOf(...pieces) {
  const piece = fc.oneof(
    { arbitrary: fc.constantFrom(...pieces), weight: 9 },
    fc.string({ unit: 'binary', maxLength: 2 }),
  );
  return fc.array(piece, { maxLength: 12 }).map((chosen) => chosen.join(''));
}

/** The path to every member of a JSON value, at any depth. */
export function pathsIn(value) {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, member]) => [[key], ...pathsIn(member).map((path) => [key, ...path])]);
}

/** A copy of `root` with `value` at `path`. Undefined removes the member. */
export function withValueAt(root, [key, ...rest], value) {
  const member = rest.length > 0 ? withValueAt(root[key], rest, value) : value;
  if (Array.isArray(root)) return root.toSpliced(key, 1, ...(member === undefined ? [] : [member]));
  return JSON.parse(JSON.stringify({ ...root, [key]: member }));
}
