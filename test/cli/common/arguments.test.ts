import { expect } from 'chai';
import { parseSeconds } from '../../../src/cli/common/arguments.js';

describe('parseSeconds', () => {
  it('takes durations as kubectl does', () => {
    expect(['0', '1.5', '90s', '5m', '1h30m'].map(parseSeconds)).to.deep.equal([0, 1.5, 90, 300, 5400]);
    for (const bad of ['', '-1', '5ms', 'soon']) expect(() => parseSeconds(bad), bad).to.throw('Expected');
  });
});
