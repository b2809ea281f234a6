import type { Command } from 'commander';
import type { Install } from '../../controller/admission/webhooks.js';
import { FIELD_MANAGER } from '../../core/objects/write.js';
import { parseName, parseNames } from '../common/arguments.js';
import { withCluster, type ClusterOptions } from '../common/cluster-command.js';

export function addRetireCommand(program: Command): void {
  program
    .command('retire')
    .description('stop an installed controller so that it can be removed, or refuse and name the releases in flight')
    .option('--kubeconfig <file>', 'default: the cluster it runs in, else $KUBECONFIG, else ~/.kube/config')
    .option('--context <name>', "default: the kubeconfig's current one")
    .option('--namespace <name>', 'where the controller is installed', parseName, 'sluice-system')
    .option('--watch-namespaces <names>', "the controller's own; default: all", parseNames)
    .option('--instance <name>', "the controller's own", parseName)
    .action((options: Install & ClusterOptions) =>
      withCluster({ ...options, ownClusterFirst: true, fieldManager: FIELD_MANAGER }, async ({ client }) => {
        const { retire } = await import('./retire.js');
        await retire(client, options, console.log);
      }),
    );
}
