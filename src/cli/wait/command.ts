import { Option, type Command } from 'commander';
import { parseSeconds } from '../common/arguments.js';
import { withCluster, type ClusterOptions } from '../common/cluster-command.js';
import { EXIT } from '../common/exit-codes.js';
import { groupCommand, subjectOf, type GroupOptions } from '../common/group-command.js';
import { say } from '../common/output.js';
import { printable } from '../common/terminal.js';
import type { Goal, Verdict } from './verdict.js';

const EXIT_CODES = { done: 0, failed: EXIT.no, pending: EXIT.timeout, over: EXIT.over };

type Options = ClusterOptions & GroupOptions & { for: Goal; timeout: number };

function conclude({ kind, message, members = [] }: Verdict & { members?: string[] }): void {
  const lines = [message, ...members.map((line) => `  ${line}`)];
  if (kind === 'done' || kind === 'over') lines.forEach(say);
  else console.error(`error: ${lines.map(printable).join('\n')}`);
  process.exitCode = EXIT_CODES[kind];
}

async function run(name: string | undefined, options: Options): Promise<void> {
  const subject = subjectOf(name, options);
  const wanted = { goal: options.for, timeoutSeconds: options.timeout };
  await withCluster(options, async ({ client, namespace }) => {
    if ('name' in subject) {
      const { waitForRelease } = await import('./wait.js');
      conclude(await waitForRelease(client, { namespace, ...subject }, wanted, say));
    } else {
      const { waitForGroup } = await import('./wait-for-group.js');
      conclude(await waitForGroup(client, { namespace, ...subject }, wanted, say));
    }
  });
}

export function addWaitCommand(program: Command): void {
  groupCommand(program, 'wait', "wait for the release of the workload's present template")
    .addOption(
      new Option('--for <moment>', 'approval returns when the release waits for one')
        .choices(['end', 'approval'])
        .default('end'),
    )
    .addOption(new Option('--timeout <duration>', '0 looks once').argParser(parseSeconds).default(1800, '30m'))
    .action(run);
}
