import type { Command } from 'commander';
import { aborted } from '../../kube/pause.js';
import { integerBetween } from '../common/arguments.js';
import { fleetCommand, withCluster, type ClusterOptions } from '../common/cluster-command.js';
import { interruptSignal } from '../common/interrupt.js';
import { say } from '../common/output.js';

export function addDashboardCommand(program: Command): void {
  fleetCommand(program, 'dashboard', 'serve a live, read-only page on 127.0.0.1')
    .option('--port <number>', '0 takes a free one', integerBetween(0, 65535), 3100)
    .action((options: ClusterOptions & { port: number }) =>
      withCluster(options, async ({ client, scope, context, invocation }) => {
        const interrupted = interruptSignal();
        const { startDashboard } = await import('./server.js');
        // A command is copied to another terminal, perhaps much later, so it names the context.
        const dashboard = await startDashboard(client, {
          port: options.port,
          namespace: scope,
          invocation: { ...invocation, context },
        });
        say(`The dashboard is at ${dashboard.url} until Ctrl-C.`);
        await aborted(interrupted);
        dashboard.stop();
      }),
    );
}
