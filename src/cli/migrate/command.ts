import type { Command } from 'commander';
import { parseName, parseWebhookUrl } from '../common/arguments.js';
import { kubeconfigCommand, withCluster, type ClusterOptions } from '../common/cluster-command.js';

export function addMigrateCommand(program: Command): void {
  kubeconfigCommand(program, 'migrate', 'take a cluster over from Kruise Rollouts')
    .option('--namespace <name>', 'where Sluice will be installed', parseName, 'sluice-system')
    .option('--release <name>', 'the Helm release that it will be', parseName, 'sluice')
    .option('--webhook-url <url>', 'for a controller that will run outside the cluster', parseWebhookUrl)
    .option('--apply', 'make the changes, rather than print them')
    .action((options: ClusterOptions & { namespace: string; release: string; webhookUrl?: URL; apply?: boolean }) =>
      withCluster(options, async ({ client }) => {
        const { migrate } = await import('./migrate.js');
        await migrate(client, options);
      }),
    );
}
