import { expect } from 'chai';
import { readdirSync, readFileSync } from 'node:fs';
import { useBuiltCli } from '../built-cli.js';

const SAMPLE = readFileSync('config/samples/canary.yaml', 'utf8');

describe('sluice plan', () => {
  const { sluice } = useBuiltCli();

  it('plans every sample', () => {
    const { status, stdout, stderr } = sluice(['plan', '-f', 'config/samples']);
    expect([status, stderr]).to.deep.equal([0, '']);
    expect(stdout.match(/ was promoted\./g)).to.have.length(readdirSync('config/samples').length);
  });

  it('exits with 2 if a rollback would lose requests', () => {
    const { status, stdout } = sluice(['plan', '--rollback', '--proxy-lag-seconds=9', '-f', '-'], SAMPLE);
    expect(status).to.equal(2);
    expect(stdout).to.include('reverts the pod template').and.include('Requests are lost');
  });

  it("plans an HTTPRoute's mirror, and says what it assumes", () => {
    const { status, stdout } = sluice(['plan', '-f', '-'], SAMPLE.replace('traffic: 20%', 'mirror: 20%'));
    expect(status).to.equal(0);
    expect(stdout).to.include('web=1 (20% copied to web-canary)').and.include('It is assumed that the GatewayClass');
  });

  const BAD = [
    [
      SAMPLE.replace('service: web', 'service: shop'),
      /^error: stdin:\d+: the Rollout names Service\/shop, .*is called "web"/,
    ],
    [SAMPLE.replace('replicas: 4', 'replicas: four'), /^error: stdin:8: spec.replicas: must be a whole number/],
    [SAMPLE.replace('traffic: 20%', 'trafic: 20%'), /^error: stdin:\d+: .*did you mean "traffic"/],
  ];
  for (const [input, message] of BAD) {
    it(`refuses with ${message}`, () => {
      const { status, stdout, stderr } = sluice(['plan', '-f', '-'], input);
      expect([status, stdout]).to.deep.equal([1, '']);
      expect(stderr).to.match(message);
    });
  }
});
