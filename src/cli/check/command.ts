import { Option, type Command } from 'commander';
import { parseSeconds } from '../common/arguments.js';
import { rolloutCommand, withCluster, type ClusterOptions } from '../common/cluster-command.js';
import { EXIT } from '../common/exit-codes.js';
import { outputOption, print, type OutputOptions } from '../common/output.js';
import { checkText } from './text.js';

export function addCheckCommand(program: Command): void {
  rolloutCommand(program, 'check', "run a Rollout's queries now, against the stable pods")
    .addOption(new Option('--timeout <duration>', 'for the answer').argParser(parseSeconds).default(120, '2m'))
    .addOption(outputOption())
    .action((name: string, options: ClusterOptions & OutputOptions & { timeout: number }) =>
      withCluster(options, async ({ client, namespace }) => {
        const { requestCheckRun } = await import('./request.js');
        const run = await requestCheckRun(client, { namespace, name }, options.timeout);
        if (!run) {
          console.error(`error: the controller has not answered within ${options.timeout}s; run "sluice doctor"`);
          process.exitCode = EXIT.timeout;
          return;
        }
        const { error, queries } = run;
        await print(options, { error, queries }, checkText);
        if (error ?? queries.some((each) => each.error)) process.exitCode = EXIT.no;
      }),
    );
}
