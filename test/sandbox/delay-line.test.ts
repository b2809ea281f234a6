import { expect } from 'chai';
import { DelayLine } from '../../src/sandbox/delay-line.js';

describe('DelayLine', () => {
  it('keeps the order when the lag drops', () => {
    const line = new DelayLine();
    const done: number[] = [];
    line.setLag(60_000);
    line.push(() => done.push(1));
    expect(done).to.deep.equal([]);
    line.setLag(0);
    line.push(() => done.push(2));
    expect(done).to.deep.equal([1, 2]);
  });

  it('refuses a lag that is no duration', () => {
    for (const lag of [-1, NaN, Infinity]) expect(() => new DelayLine().setLag(lag)).to.throw(RangeError);
  });
});
