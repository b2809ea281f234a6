import type { Command } from 'commander';
import { allNamespacesCommand, withCluster, type ClusterOptions } from '../common/cluster-command.js';
import { outputOption, print, type OutputOptions } from '../common/output.js';

export function addListCommand(program: Command): void {
  allNamespacesCommand(program, 'list', 'list Rollouts, and what each is waiting for')
    .addOption(outputOption())
    .action((options: ClusterOptions & OutputOptions) =>
      withCluster(options, async ({ client, scope }) => {
        const { listRollouts } = await import('../common/rollouts.js');
        const { summaryOf } = await import('../inspection/summary.js');
        const { listText } = await import('./text.js');
        const items = (await listRollouts(client, scope)).map(summaryOf);
        if (items.length === 0 && !options.output)
          console.error(scope ? `There is no Rollout in namespace ${scope}.` : 'There is no Rollout.');
        else await print(options, { items }, () => listText(items, scope === undefined));
      }),
    );
}
