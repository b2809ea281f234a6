import type { Command } from 'commander';
import { rolloutCommand, withCluster, type ClusterOptions } from '../common/cluster-command.js';
import { printable } from '../common/terminal.js';

export function addExportCommand(program: Command): void {
  const description = 'print a detached Rollout and its objects, ready to apply in another cluster';
  rolloutCommand(program, 'export', description).action((name: string, options: ClusterOptions) =>
    withCluster(options, async ({ client, namespace }) => {
      const { getRollout } = await import('../common/rollouts.js');
      const { exportRollout, leftBehind } = await import('./export.js');
      const { toYaml } = await import('../common/yaml.js');
      process.stdout.write((await exportRollout(client, { namespace, name })).map(toYaml).join('---\n'));
      for (const note of leftBehind(await getRollout(client, { namespace, name }))) console.error(printable(note));
    }),
  );
}
