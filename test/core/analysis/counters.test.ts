import { expect } from 'chai';
import fc from 'fast-check';
import { Increase } from '../../../src/core/analysis/counters.js';

function increase(counters, start, end) {
  const gained = new Increase(start, end);
  for (const [series, samples] of counters.entries()) for (const sample of samples) gained.add(series, ...sample);
  return gained.total;
}

describe('the increase of counters', () => {
  it('takes each series by itself, through a reset, a birth and a death', () => {
    const series = (from, ...values) => values.map((value, index) => [from + index, value]);
    const reset = series(10, 100, 104, 3, 5);
    const born = series(12, 2, 3);
    const died = series(9, 50, 60, 61);
    expect([reset, born, died].map((each) => increase([each], 10, 13))).to.deep.equal([9, 3, 1]);
    expect(increase([reset, born, died], 10, 13)).to.equal(13);
  });

  it('counts every event once, wherever the windows are cut', () => {
    const scrapes = fc.array(fc.record({ events: fc.nat(50), missed: fc.boolean() }), { minLength: 1 });
    fc.assert(
      fc.property(scrapes, fc.array(fc.nat(12)), (all, cuts) => {
        let total = 0;
        const samples = all.flatMap(({ events, missed }, index) => {
          total += events;
          return missed && index < all.length - 1 ? [] : [[index + 1, total]];
        });
        const edges = [0, ...cuts.sort((a, b) => a - b), 1000];
        const gains = edges.slice(1).map((end, index) => increase([samples], edges[index], end));
        return gains.reduce((a, b) => a + b) === total;
      }),
    );
  });
});
