import type { Command } from 'commander';
import { FIELD_MANAGER } from '../../core/objects/write.js';
import { allNamespacesCommand, withCluster, type ClusterOptions } from '../common/cluster-command.js';

export function addCleanupCommand(program: Command): void {
  allNamespacesCommand(program, 'cleanup [name]', 'list what vanished Rollouts left behind')
    .option('--apply', 'undo it, in the order of a deletion')
    .action((name: string | undefined, options: ClusterOptions & { apply?: boolean }) =>
      // Writes as the controller, because only that field manager's fields are given back to their earlier owners.
      withCluster({ ...options, fieldManager: FIELD_MANAGER }, async ({ client, scope }) => {
        const { cleanUp } = await import('./cleanup.js');
        await cleanUp(client, { namespace: scope, name, apply: options.apply ?? false }, console.log);
      }),
    );
}
