import { expect } from 'chai';
import { InvalidArgumentError } from 'commander';
import fc from 'fast-check';
import { parseSeconds } from '../../../src/cli/common/arguments.js';
import { span } from '../../../src/cli/common/durations.js';
import { percent, podCount } from '../../../src/core/api/rollout.js';
import { fuzz, textOf } from '../../support/fuzz.js';

const anyText = textOf('0', '1', '99', '99999', '.', '-', '+', 'e', '%', 'h', 'm', 's', ' ', '\n', '٣', 'Infinity');

describe('durations and percentages', () => {
  it('any text is a finite number of seconds, or is refused as an argument', () =>
    fuzz(2000, [anyText], (text) => {
      let seconds;
      try {
        seconds = parseSeconds(text);
      } catch (error) {
        return expect(error).to.be.instanceOf(InvalidArgumentError);
      }
      expect(seconds).to.be.within(0, 1e7);
    }));

  it('a duration under an hour is read as it is printed', () =>
    fuzz(200, [fc.nat(3599)], (seconds) => expect(parseSeconds(span(seconds * 1000))).to.equal(seconds)));

  it('any text is the whole percentage that it spells, or none, and never more pods than there are', () =>
    fuzz(2000, [anyText, fc.nat(5000)], (text, total) => {
      const value = percent(text);
      if (value !== undefined) expect(`${value}%`.padStart(text.length, '0')).to.equal(text);
      expect(podCount(text, total)).to.be.within(0, total).and.satisfy(Number.isInteger);
    }));
});
