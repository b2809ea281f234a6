import { expect } from 'chai';
import { Duration } from 'luxon';
import { PendingCalls } from '../../../src/core/reconcile/pending-calls.js';

describe("an object's script results", () => {
  let all;
  beforeEach(() => (all = []));

  const scripts = (ids) => new Map([...ids].map((id) => [id, { kind: 'script' }]));
  const kept = (calls) => [...calls.answers].flatMap(([id, { result }]) => (result.error ? [] : id)).join('');

  /** An object that has asked for the results `ids`, each of `length`. */
  function asking(namespace, ids, length = 1_000_000) {
    const clock = { now: () => ({ uptime: Duration.fromMillis(0) }) };
    const answer = { kind: 'script', result: { value: 'x'.repeat(length) } };
    const external = { call: (_owner, _call, onAnswer) => onAnswer(answer) };
    const calls = new PendingCalls({ clock, external, wake: () => {} }, {}, { namespace }, () => all);
    all.push(calls);
    calls.start(scripts(ids));
    return calls;
  }

  it('are bounded by size, and those no longer needed make room', () => {
    const calls = asking('shop', 'abcdefghij');
    expect(kept(calls)).to.equal('abcdefgh');
    calls.keepOnly(scripts('a'));
    calls.start(scripts('aij'));
    expect(kept(calls)).to.equal('aij');
  });

  it('share a bound with their namespace, and one with all, when they are large', () => {
    const results = ['a', 'a', 'a', 'b', 'b', 'c'].map((namespace) => kept(asking(namespace, 'abcdefgh')));
    expect(results.map(({ length }) => length)).to.deep.equal([8, 8, 1, 8, 8, 2]);
  });

  it('are all kept when they are small, for 250 Rollouts of 10 steps and beside any others', () => {
    for (const namespace of 'aaabbc') asking(namespace, 'abcdefgh');
    const many = Array.from({ length: 250 }, () => asking('a', 'abcdefghij', 5000));
    expect(many.map(kept)).to.deep.equal(Array(250).fill('abcdefghij'));
  });
});
