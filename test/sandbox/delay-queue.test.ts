import { expect } from 'chai';
import { DelayQueue } from '../support/sandbox/delay-queue.js';

describe('DelayQueue', () => {
  it('keeps the order when the lag drops', () => {
    const queue = new DelayQueue();
    const done: number[] = [];
    queue.setLag(60_000);
    queue.push(() => done.push(1));
    expect(done).to.deep.equal([]);
    queue.setLag(0);
    queue.push(() => done.push(2));
    expect(done).to.deep.equal([1, 2]);
  });

  it('refuses a lag that is no duration', () => {
    for (const lag of [-1, NaN, Infinity]) expect(() => new DelayQueue().setLag(lag)).to.throw(RangeError);
  });
});
