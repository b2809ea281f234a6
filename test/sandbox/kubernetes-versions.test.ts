import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { parse } from 'yaml';
import { KUBERNETES_VERSIONS } from '../../src/sandbox/tools.js';

describe('the versions of Kubernetes that the sandbox tests on', () => {
  const { oldest, newest } = KUBERNETES_VERSIONS;
  const floor = oldest.replace(/\.\d+$/, '');

  it("begin at the chart's kubeVersion, which has no upper bound", () => {
    expect(parse(readFileSync('charts/sluice/Chart.yaml', 'utf8')).kubeVersion).to.equal(`>=${floor}.0-0`);
  });

  it('are those that the install guide names', () => {
    const guide = readFileSync('docs/how-to/install.md', 'utf8');
    expect(guide).to.include(`needs Kubernetes ${floor} or later`).and.include(`tested on ${oldest} and ${newest}`);
  });
});
