import { expect } from 'chai';
import { ManifestError, parseManifests } from '../../../../src/cli/common/manifests/manifests.js';

describe('parseManifests', () => {
  it('reads anchors, merges and dates as Kubernetes does', () => {
    const [{ value }] = parseManifests('kind: A\na: &a { d: 2024-01-02, t: 12:30 }\nb: { <<: *a, m: 0644 }', 'f');
    expect(value.b).to.deep.equal({ d: '2024-01-02', t: '12:30', m: 420 });
  });

  const levels = (use) => Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} ${use(`*a${n}, `.repeat(9))}`);
  const BOMBS = {
    'an alias bomb': [['a0: &a0 [x]', ...levels((each) => `[${each}]`)].join('\n'), 'aliases expand'],
    'a merge bomb': [['a0: &a0 { x: 1 }', ...levels((each) => `{ <<: [${each}] }`)].join('\n'), 'aliases expand'],
    'a cycle': ['a: &a [*a]', 'follows no complete anchor'],
    'deep nesting': [`a: ${'['.repeat(200)}${']'.repeat(200)}`, 'nested more than 100'],
    '3 MB of keys in one line': ['a: '.repeat(1e6), 'more than 500 YAML tokens in one line'],
    '6 MB of tags and anchors': ['!t &a '.repeat(1e6), 'more than 500 YAML tokens in one line'],
    'millions of bad escapes': [`a: "${'\\q'.repeat(3e6)}"`, 'Invalid escape sequence'],
  };
  for (const [bomb, [text, message]] of Object.entries(BOMBS)) {
    it(`refuses ${bomb}`, () => expect(() => parseManifests(text, 'f')).to.throw(ManifestError, message));
  }

  it('gives the line of what it refuses', () => {
    const text = `kind: A\nb: |\n  text\n---\nc: ${'['.repeat(101)}\nd: 1`;
    expect(() => parseManifests(text, 'f')).to.throw('f:5: it is nested');
  });
});
