import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { freePort } from '../../src/sandbox/ports.js';
import { CLI } from '../../src/sandbox/sluice.js';

/** Sets up the built program for a suite, with a kubeconfig whose server is a loopback port that nothing listens on. */
export function useBuiltCli() {
  const cli = {
    folder: '',
    kubeconfig: '',
    server: '',
    run: (command, args, input) => {
      const PATH = `${cli.folder}:${dirname(process.execPath)}:/usr/bin:/bin`;
      const env = { HOME: cli.folder, KUBECONFIG: cli.kubeconfig, PATH };
      return spawnSync(command, args, { input, env, encoding: 'utf8' });
    },
    sluice: (args, input) => cli.run(process.execPath, [CLI, ...args], input),
  };

  before(async () => {
    cli.folder = mkdtempSync(join(tmpdir(), 'sluice-cli-'));
    cli.kubeconfig = join(cli.folder, 'config');
    cli.server = `https://127.0.0.1:${await freePort()}`;
    const config = {
      'current-context': 'a',
      clusters: [{ name: 'dead', cluster: { server: cli.server } }],
      users: [{ name: 'me', user: { token: 'none' } }],
      contexts: ['a', 'b'].map((name) => ({ name, context: { cluster: 'dead', user: 'me', namespace: `of-${name}` } })),
    };
    writeFileSync(cli.kubeconfig, JSON.stringify(config));
    symlinkSync(CLI, join(cli.folder, 'kubectl-sluice'));
    writeFileSync(join(cli.folder, 'sluice'), `#!/bin/sh\nexec node "${CLI}" "$@"`, { mode: 0o755 });
  });
  after(() => rmSync(cli.folder, { recursive: true }));
  return cli;
}
