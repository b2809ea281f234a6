import { mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { spawnSync } from 'node:child_process';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect } from 'chai';
import { parseSeconds } from '../../src/cli/common/arguments.js';
import { inCommanderStyle } from '../../src/cli/common/kubectl-style.js';
import { destinationOf } from '../../src/kube/connect.js';
import { freePort } from '../../src/sandbox/ports.js';
import { CLI } from '../../src/sandbox/sluice.js';

const SAMPLE = readFileSync('config/samples/canary.yaml', 'utf8');

describe('the command line', () => {
  let folder, kubeconfig, server;
  const run = (command, args, input) => {
    const env = { HOME: folder, KUBECONFIG: kubeconfig, PATH: `${folder}:${dirname(process.execPath)}:/usr/bin:/bin` };
    return spawnSync(command, args, { input, env, encoding: 'utf8' });
  };
  const sluice = (args, input) => run(process.execPath, [CLI, ...args], input);

  before(async () => {
    folder = mkdtempSync(join(tmpdir(), 'sluice-cli-'));
    kubeconfig = join(folder, 'config');
    server = `https://127.0.0.1:${await freePort()}`;
    const config = {
      'current-context': 'a',
      clusters: [{ name: 'dead', cluster: { server } }],
      users: [{ name: 'me', user: { token: 'none' } }],
      contexts: ['a', 'b'].map((name) => ({ name, context: { cluster: 'dead', user: 'me', namespace: `of-${name}` } })),
    };
    writeFileSync(kubeconfig, JSON.stringify(config));
    symlinkSync(CLI, join(folder, 'kubectl-sluice'));
    writeFileSync(join(folder, 'sluice'), `#!/bin/sh\nexec node "${CLI}" "$@"`, { mode: 0o755 });
  });
  after(() => rmSync(folder, { recursive: true }));

  it('loads no library but commander for its help, and knows when it is a plugin', () => {
    const hook = `export function resolve(s, c, next) { if (/^[@a-z](?!ode:|ile:|ommander)/.test(s)) throw new Error(s); return next(s, c) }`;
    const register = `import { register } from 'node:module'; register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(hook)}`)})`;
    const preload = `--import=data:text/javascript,${encodeURIComponent(register)}`;
    const { status, stdout, stderr } = run(process.execPath, [preload, join(folder, 'kubectl-sluice'), '--help']);
    expect([status, stderr]).to.deep.equal([0, '']);
    expect(stdout).to.include('Usage: kubectl sluice');
  });

  it('says in one line that the cluster cannot be reached', () => {
    const { status, stderr } = sluice(['-n=shop', 'status', 'rollout/web']);
    expect(status).to.equal(1);
    expect(stderr).to.match(new RegExp(`^error: cannot reach the cluster at ${server}: connect ECONNREFUSED \\S+\n$`));
  });

  it('takes the namespace of the context that is asked for', () => {
    expect(destinationOf({ kubeconfig }, true)).to.deep.equal({ context: 'a', namespace: 'of-a', server });
    expect(destinationOf({ kubeconfig, context: 'b' }, true)).to.include({ context: 'b', namespace: 'of-b' });
    expect(() => destinationOf({ kubeconfig, context: 'c' }, true)).to.throw('it has no context "c"');
  });

  it('prefers $KUBECONFIG to the cluster of the pod that it runs in', () => {
    const saved = process.env;
    process.env = { KUBECONFIG: kubeconfig, KUBERNETES_SERVICE_HOST: '127.0.0.1', KUBERNETES_SERVICE_PORT: '1' };
    try {
      expect(destinationOf({}, true)).to.include({ server });
    } finally {
      process.env = saved;
    }
  });

  it('takes flags and durations as kubectl does', () => {
    const words = inCommanderStyle(['--context', 'b', '-A', 'list', '-o=json']);
    expect(words).to.deep.equal(['list', '--context', 'b', '-A', '-o', 'json']);
    expect(['0', '1.5', '90s', '5m', '1h30m'].map(parseSeconds)).to.deep.equal([0, 1.5, 90, 300, 5400]);
    for (const bad of ['', '-1', '5ms', 'soon']) expect(() => parseSeconds(bad), bad).to.throw('Expected');
  });

  it('completes in bash', () => {
    const script = `source <(sluice completion bash)
      try() { COMP_WORDS=(sluice "$@"); COMP_CWORD=$#; _sluice; echo "\${COMPREPLY[*]}"; }
      try ap; try status -o ''; try wait --t`;
    expect(run('bash', ['-c', script]).stdout).to.equal('approve\njson yaml\n--timeout\n');
  });

  it('lints standard input, and exits with 2 on an error', () => {
    const { status, stdout } = sluice(['lint', '-'], SAMPLE.replace('traffic: 20%', '"traffic\\e": 20%'));
    expect(status).to.equal(2);
    expect(stdout).to.match(/^stdin:\d+: .*did you mean "traffic"\?\n1 Rollout checked: 1 error, 0 warnings\.\n$/);
    expect(stdout).not.to.include('\x1b');
  });

  describe('plan', () => {
    it('plans every sample', () => {
      const { status, stdout, stderr } = sluice(['plan', '-f', 'config/samples']);
      expect([status, stderr]).to.deep.equal([0, '']);
      expect(stdout.match(/: Promoted\n/g)).to.have.length(readdirSync('config/samples').length);
    });

    it('exits with 2 if a rollback would lose requests', () => {
      const { status, stdout } = sluice(['plan', '--rollback', '--proxy-lag-seconds=9', '-f', '-'], SAMPLE);
      expect(status).to.equal(2);
      expect(stdout).to.include('reverts the pod template').and.include('Requests are lost');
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
});
