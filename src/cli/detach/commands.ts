import type { Command } from 'commander';
import { FIELD_MANAGER } from '../../core/objects/write.js';
import { parseSeconds } from '../common/arguments.js';
import { fleetCommand, rolloutCommand, withCluster, type ClusterOptions } from '../common/cluster-command.js';

const DETACHMENT = {
  detach: 'freeze a Rollout, so that it can be moved or deleted with nothing torn down',
  attach: 'resume a detached Rollout, here or in another cluster',
};

export function addMigrationCommands(program: Command): void {
  for (const verb of ['detach', 'attach'] as const) {
    rolloutCommand(program, verb, DETACHMENT[verb])
      .option('--timeout <seconds>', 'how long to wait for the controller', parseSeconds, 30)
      .action((name: string, options: ClusterOptions & { timeout: number }) =>
        withCluster(options, async ({ client, namespace }) => {
          const detachment = await import('./detach.js');
          console.log(await detachment[verb](client, { namespace, name }, options.timeout));
        }),
      );
  }

  rolloutCommand(
    program,
    'export',
    'print a detached Rollout and its objects, ready to apply in another cluster',
  ).action((name: string, options: ClusterOptions) =>
    withCluster(options, async ({ client, namespace }) => {
      const { exportRollout } = await import('./export.js');
      const { toYaml } = await import('../common/yaml.js');
      process.stdout.write((await exportRollout(client, { namespace, name })).map(toYaml).join('---\n'));
    }),
  );

  fleetCommand(program, 'cleanup [name]', 'list what vanished Rollouts left behind')
    .option('--apply', 'undo it, in the order of a deletion')
    .action((name: string | undefined, options: ClusterOptions & { apply?: boolean }) =>
      // The hand-back of fields looks for the controller's field manager.
      withCluster({ ...options, fieldManager: FIELD_MANAGER }, async ({ client, scope }) => {
        const { cleanUp } = await import('../cleanup/cleanup.js');
        await cleanUp(client, { namespace: scope, name, apply: options.apply ?? false }, console.log);
      }),
    );
}
