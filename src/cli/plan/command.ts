import type { Command } from 'commander';
import { parseSeconds } from '../common/arguments.js';
import { EXIT } from '../common/exit-codes.js';
import { printLines } from '../common/output.js';
import { printable } from '../common/terminal.js';
import type { PlanOptions } from './plan.js';

export function addPlanCommand(program: Command): void {
  program
    .command('plan')
    .description('print every write and wait of a release, with no cluster')
    .requiredOption('-f, --filename <files...>', 'the Rollout and the objects it names; - is standard input')
    .option('--rollback', 'revert the template at the last step')
    .option('--pod-start-seconds <seconds>', 'how long a pod takes to become ready', parseSeconds, 5)
    .option(
      '--proxy-lag-seconds <seconds>',
      'how late the proxy applies a change (default: the grace period)',
      parseSeconds,
    )
    .action(async (options: PlanOptions & { filename: string[] }) => {
      const { readManifests } = await import('../common/manifests/manifests.js');
      const { subjectsOf } = await import('./subjects.js');
      const { planRelease } = await import('./plan.js');
      for (const subject of subjectsOf(await readManifests(options.filename))) {
        const { lines, sound } = await planRelease(subject, options);
        printLines([...lines.map(printable), '']);
        if (!sound) process.exitCode = EXIT.no;
      }
    });
}
