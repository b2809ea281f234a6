import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { TRANSITIONS } from '../../../src/core/release/machine/transitions.js';

describe('the transition table', () => {
  it('has exactly the arrows of the state diagram in the docs', () => {
    const page = readFileSync(new URL('../../../docs/contributing/architecture.md', import.meta.url), 'utf8');
    const [, diagram] = /```mermaid\n(.*?)```/s.exec(page);
    const drawn = [...diagram.matchAll(/^\s*(\w+) --> (\w+)/gm)].map(([, from, to]) => `${from} to ${to}`);
    const rows = TRANSITIONS.flatMap(({ from, to }) => (to ? from.map((stage) => `${stage} to ${to}`) : []));
    expect(drawn.toSorted()).to.deep.equal([...new Set(rows)].sort());
  });
});
