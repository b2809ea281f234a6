import { expect } from 'chai';
import { readFileSync } from 'node:fs';
import { useBuiltCli } from '../built-cli.js';

const SAMPLE = readFileSync('config/samples/canary.yaml', 'utf8');

describe('sluice lint', () => {
  const { sluice } = useBuiltCli();

  it('lints standard input, and exits with 2 on an error', () => {
    const { status, stdout } = sluice(['lint', '-'], SAMPLE.replace('traffic: 20%', '"traffic\\e": 20%'));
    expect(status).to.equal(2);
    expect(stdout).to.match(/^stdin:\d+: .*did you mean "traffic"\?\n1 Rollout checked: 1 error, 0 warnings\.\n$/);
    expect(stdout).not.to.include('\x1b');
  });
});
