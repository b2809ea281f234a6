import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Sandbox } from '../../sandbox/sandbox.js';
import { CLI } from '../../sandbox/sluice.js';
import { startDashboard, type Dashboard } from '../dashboard/server.js';
import { shellWord } from '../inspection/suggestions.js';
import { HOST, SAMPLE } from './sample.js';
import type { Screen } from './screen.js';

export async function serveDashboard({ client }: Sandbox, screen: Screen): Promise<Dashboard> {
  const dashboard = await startDashboard(client, { port: 0, namespace: undefined, invocation: { program: 'sluice' } });
  screen.line(`Watch at ${dashboard.url}rollouts/${SAMPLE.namespace}/${SAMPLE.name}`);
  return dashboard;
}

/** Writes a file that puts `sluice`, its plugin and the sandbox's kubectl on a shell's PATH, with no install. */
function writeShellSetup({ supervisor: { directory }, kubeconfig, proxyPort }: Sandbox, kubectl: string): string {
  const [bin, file] = [join(directory, 'bin'), join(directory, 'env')];
  mkdirSync(bin);
  symlinkSync(kubectl, join(bin, 'kubectl'));
  for (const name of ['sluice', 'kubectl-sluice']) {
    // The program takes its name from the link. A script runs it, because tsc does not set the executable bit.
    symlinkSync(CLI, join(directory, name));
    const command = [process.execPath, join(directory, name)].map(shellWord).join(' ');
    writeFileSync(join(bin, name), `#!/bin/sh\nexec ${command} "$@"\n`, { mode: 0o755 });
  }
  const path = `${shellWord(bin)}:"$PATH"`;
  writeFileSync(file, `export KUBECONFIG=${shellWord(kubeconfig)} PATH=${path} PROXY=http://127.0.0.1:${proxyPort}\n`);
  return file;
}

export function printCommands(screen: Screen, sandbox: Sandbox, kubectl: string, metricsPort: number): void {
  screen.print(`  source ${shellWord(writeShellSetup(sandbox, kubectl))}`);
  screen.print('  kubectl set image deployment/web web=web:v4');
  screen.print('  sluice status web --watch');
  screen.print(`  curl -H 'Host: ${HOST}' $PROXY`);
  screen.print(`  curl http://127.0.0.1:${metricsPort}/metrics\n`);
}
