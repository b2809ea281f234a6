import type { Command } from 'commander';
import { clusterCommand, withCluster, type ClusterOptions } from '../common/cluster-command.js';
import { outputOption, print, printLines, type OutputOptions } from '../common/output.js';
import { printable } from '../common/terminal.js';

export function addInitCommand(program: Command): void {
  clusterCommand(program, 'init', "find a workload's Services and routes, and print a Rollout to start from")
    .argument('<workload>', 'such as deployment/web')
    .addOption(outputOption().default('yaml'))
    .action((workload: string, options: ClusterOptions & OutputOptions) =>
      withCluster(options, async ({ client, namespace }) => {
        const { draftRollout } = await import('./draft.js');
        const { rollout, notes } = await draftRollout(client, namespace, workload);
        const comments = notes.map((note) => `# ${printable(note)}`);
        if (options.output === 'yaml') printLines(comments);
        else for (const comment of comments) console.error(comment);
        await print(options, rollout, () => []);
      }),
    );
}
