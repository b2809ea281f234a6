import { expect } from 'chai';
import { Duration } from 'luxon';
import { PendingCalls } from '../../../src/core/reconcile/pending-calls.js';

describe("an object's script results", () => {
  it('are bounded by size, and those no longer needed make room', () => {
    const clock = { now: () => ({ uptime: Duration.fromMillis(0) }) };
    const answer = { kind: 'script', result: { value: 'x'.repeat(1_000_000) } };
    const external = { call: (_owner, _call, onAnswer) => onAnswer(answer) };
    const calls = new PendingCalls({ clock, external, wake: () => {} }, {}, {});
    const scripts = (ids) => new Map([...ids].map((id) => [id, { kind: 'script' }]));
    const kept = () => [...calls.answers].flatMap(([id, { result }]) => (result.error ? [] : id)).join('');
    calls.start(scripts('abcdefghij'));
    expect(kept()).to.equal('abcdefgh');
    calls.keepOnly(scripts('a'));
    calls.start(scripts('aij'));
    expect(kept()).to.equal('aij');
  });
});
