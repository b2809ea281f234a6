import type { Command } from 'commander';
import { EXIT } from '../common/exit-codes.js';
import { outputOption, print, type OutputOptions } from '../common/output.js';

export function addLintCommand(program: Command): void {
  program
    .command('lint')
    .description('check Rollouts and RolloutPolicies, with no cluster')
    .argument('[files...]', 'files or directories; - is standard input')
    .option('-f, --filename <files...>', 'the same')
    .addOption(outputOption())
    .action(async (listed: string[], options: OutputOptions & { filename?: string[] }, command: Command) => {
      const files = [...listed, ...(options.filename ?? [])];
      if (files.length === 0) command.error('error: name a file, a directory, or - for standard input');
      const { lint, reportText } = await import('./lint.js');
      const report = await lint(files);
      await print(options, report, reportText);
      if (report.findings.some(({ severity }) => severity === 'error')) process.exitCode = EXIT.no;
    });
}
