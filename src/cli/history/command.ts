import type { Command } from 'commander';
import { rolloutCommand, withCluster, type ClusterOptions } from '../common/cluster-command.js';
import { outputOption, print, type OutputOptions } from '../common/output.js';

export function addHistoryCommand(program: Command): void {
  rolloutCommand(program, 'history', 'list the last releases, newest first')
    .addOption(outputOption())
    .action((name: string, options: ClusterOptions & OutputOptions) =>
      withCluster(options, async ({ client, namespace }) => {
        const { getRollout } = await import('../common/rollouts.js');
        const { inspect } = await import('../inspection/inspect.js');
        const { historyOf } = await import('../inspection/revisions.js');
        const { historyText } = await import('./text.js');
        const items = historyOf((await inspect(client, await getRollout(client, { namespace, name }))).facts);
        if (items.length === 0 && !options.output) console.error(`Rollout ${name} has finished no release yet.`);
        else await print(options, { items }, () => historyText(items, Date.now()));
      }),
    );
}
