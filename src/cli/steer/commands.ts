import type { Command } from 'commander';
import { integerBetween } from '../common/arguments.js';
import { rolloutCommand, withCluster, type ClusterOptions } from '../common/cluster-command.js';
import { say } from '../common/output.js';
import type { Request } from './actions.js';

const DESCRIPTIONS = {
  approve: 'end the pause of the current step',
  promote: 'skip the remaining steps',
  abort: 'go back to the stable pods, and keep the new revision held',
  retry: 'release an aborted revision again, from step 1',
  pause: 'freeze the steps',
  resume: 'unfreeze them',
};

type Options = ClusterOptions & { revision?: string };

function run(name: string, request: Request, options: Options): Promise<void> {
  return withCluster(options, async ({ client, namespace }) => {
    const { act } = await import('./apply-action.js');
    say(await act(client, { namespace, name }, { ...request, revision: options.revision }));
  });
}

function revisionCommand(program: Command, verb: string, description: string): Command {
  return rolloutCommand(program, verb, description).option('--revision <name>', 'refuse if the release is of another');
}

export function addActionCommands(program: Command): void {
  for (const verb of ['approve', 'promote', 'abort', 'retry', 'pause', 'resume'] as const) {
    const add = verb === 'pause' || verb === 'resume' ? rolloutCommand : revisionCommand;
    add(program, verb, DESCRIPTIONS[verb]).action((name: string, options: Options) => run(name, { verb }, options));
  }
  revisionCommand(program, 'jump', 'go to another step, forward or back')
    .argument('<step>', 'counted from 1', integerBetween(1, 50))
    .action((name: string, step: number, options: Options) => run(name, { verb: 'jump', step }, options));

  rolloutCommand(program, 'undo', "put the workload's earlier pod template back")
    .option('--to-revision <name>', 'default: the stable revision, or at rest the one that it replaced')
    .action((name: string, options: ClusterOptions & { toRevision?: string }) =>
      withCluster(options, async ({ client, namespace }) => {
        const { undo } = await import('./undo.js');
        say(await undo(client, { namespace, name }, options.toRevision));
      }),
    );
}
