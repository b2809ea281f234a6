import type { Command } from 'commander';
import { EXIT } from '../common/exit-codes.js';

export function addDemoCommand(program: Command): void {
  program
    .command('demo')
    .description('release a sample on a local cluster, under load')
    .option('--keep', 'serve the dashboard, and leave the cluster up until Ctrl-C')
    .action(async (options: { keep?: boolean }) => {
      const { runDemo } = await import('./demo.js');
      if (!(await runDemo(options))) process.exitCode = EXIT.error;
    });
}
