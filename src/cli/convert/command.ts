import type { Command } from 'commander';
import { EXIT } from '../common/exit-codes.js';
import { printable } from '../common/terminal.js';

export function addConvertCommand(program: Command): void {
  program
    .command('convert')
    .description("print what replaces Argo's Rollouts and Flagger's Canaries, with no cluster")
    .requiredOption('-f, --filename <files...>', 'those objects and what they name; - is standard input')
    .option('--provider <name>', "Flagger's -mesh-provider, for Canaries that name none")
    .action(async ({ filename, provider }: { filename: string[]; provider?: string }) => {
      const { convert } = await import('./convert.js');
      const { describeFinding } = await import('../lint/findings.js');
      const { yaml, findings } = await convert(filename, provider);
      process.stdout.write(yaml);
      for (const finding of findings) console.error(printable(describeFinding(finding)));
      if (findings.some(({ severity }) => severity !== 'note')) process.exitCode = EXIT.no;
    });
}
