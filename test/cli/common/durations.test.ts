import { expect } from 'chai';
import { span } from '../../../src/cli/common/durations.js';

describe('span', () => {
  it('gives the two largest units, rounded down, and leaves out one that is zero', () => {
    const spans = [-5, 0.999, 10, 200.9, 3605, 5400, 400 * 86_400 + 3660].map((seconds) => span(seconds * 1000));
    expect(spans).to.deep.equal(['0s', '0s', '10s', '3m20s', '1h', '1h30m', '400d1h']);
  });
});
