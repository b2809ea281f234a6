import type { Command } from 'commander';
import { allNamespacesCommand, withCluster, type ClusterOptions } from '../common/cluster-command.js';
import { parseGroupName } from '../common/group-command.js';
import { outputOption, print, type OutputOptions } from '../common/output.js';

export function addListCommand(program: Command): void {
  allNamespacesCommand(program, 'list', 'list Rollouts, and what each is waiting for')
    .option('--group <group>', 'only the members of that group', parseGroupName)
    .addOption(outputOption())
    .action((options: ClusterOptions & OutputOptions & { group?: string }) =>
      withCluster(options, async ({ client, scope }) => {
        const { listRollouts } = await import('../common/rollouts.js');
        const { policyReader } = await import('../inspection/read-policies.js');
        const { summaryOf } = await import('../inspection/summary.js');
        const { listText } = await import('./text.js');
        const { group } = options;
        const rollouts = await listRollouts(client, scope, group);
        const items = (await Promise.all(rollouts.map(policyReader(client)))).map(summaryOf);
        if (items.length === 0 && !options.output)
          console.error(
            `There is no Rollout${group ? ` of the group ${group}` : ''}${scope ? ` in namespace ${scope}` : ''}.`,
          );
        else await print(options, { items }, () => listText(items, scope === undefined));
      }),
    );
}
