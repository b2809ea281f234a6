import { expect } from 'chai';
import { copy } from '../../../src/core/objects/json.js';
import { changesBetween, undone } from '../../../src/core/undo/difference.js';

const [stable, canary, other] = ['web', 'web-canary', 'other'].map((host) => (weight) => ({
  host,
  port: 80,
  ...(weight && { weight }),
}));
const rule = (path, ...to) => ({ path, to });
const original = [rule('/a', stable()), rule('/b', other())];
const written = [{ ...rule('/a', canary()), header: 'beta' }, rule('/a', stable(80), canary(20)), rule('/b', other())];

describe("undoing a script's difference", () => {
  const cases = {
    'nothing else': [written, original],
    'defaults from the server': [
      written.map((each) => ({ ...each, retries: 0 })),
      original.map((each) => ({ ...each, retries: 0 })),
    ],
    'a new rule and a new order': [
      [rule('/c', other()), ...written.toReversed()],
      [rule('/c', other()), ...original.toReversed()],
    ],
    'a changed path in a rule that the script changed': [
      written.with(1, { ...written[1], path: '/z' }),
      original.with(0, rule('/z', stable())),
    ],
    'a removed rule': [written.slice(0, 2), original.slice(0, 1)],
    'another backend in place of ours': [
      written.with(1, rule('/a', stable(80), other(20))),
      original.with(0, rule('/a', stable(), other(20))),
    ],
    "the user's own new weight": [
      written.with(1, rule('/a', stable(5), canary(20))),
      original.with(0, rule('/a', stable(5))),
    ],
    'the original, applied again with one more rule': [
      [...original, rule('/c', stable())],
      [...original, rule('/c', stable())],
    ],
    "the original, applied again with a rule of the user's own to the canary": [
      [...original, rule('/preview', canary())],
      [...original, rule('/preview', canary())],
    ],
  };
  for (const [edit, [live, expected]] of Object.entries(cases)) {
    it(`keeps ${edit}`, () => expect(copy(undone(live, written, original))).to.deep.equal(expected));
  }

  it('brings back an item that the script removed', () => {
    expect(undone([other(), canary()], [other()], [stable(), other()])).to.deep.equal([stable(), other(), canary()]);
  });

  it('records only the fields that differ', () => {
    expect(copy(changesBetween({ a: { b: 1, c: [1] }, d: 1 }, { a: { b: 1, c: [2] }, e: 1 }))).to.deep.equal([
      { path: ['a', 'c'], original: [1], written: [2] },
      { path: ['d'], original: 1 },
      { path: ['e'], written: 1 },
    ]);
  });
});
