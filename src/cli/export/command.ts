import type { Command } from 'commander';
import { rolloutCommand, withCluster, type ClusterOptions } from '../common/cluster-command.js';

export function addExportCommand(program: Command): void {
  const description = 'print a detached Rollout and its objects, ready to apply in another cluster';
  rolloutCommand(program, 'export', description).action((name: string, options: ClusterOptions) =>
    withCluster(options, async ({ client, namespace }) => {
      const { exportRollout } = await import('./export.js');
      const { toYaml } = await import('../common/yaml.js');
      process.stdout.write((await exportRollout(client, { namespace, name })).map(toYaml).join('---\n'));
    }),
  );
}
