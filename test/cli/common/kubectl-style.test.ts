import { expect } from 'chai';
import { inCommanderStyle } from '../../../src/cli/common/kubectl-style.js';

describe('inCommanderStyle', () => {
  it('takes flags as kubectl does', () => {
    const words = inCommanderStyle(['--context', 'b', '-A', 'list', '-o=json']);
    expect(words).to.deep.equal(['list', '--context', 'b', '-A', '-o', 'json']);
  });
});
