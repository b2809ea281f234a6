import { Argument, type Command } from 'commander';
import type { Rollout } from '../core/api/rollout.js';
import { withCluster, type ClusterOptions } from './common/cluster-command.js';
import { inCommanderStyle } from './common/kubectl-style.js';
import { printLines } from './common/output.js';

const LIST_TIMEOUT_MS = 2000;
/** kubectl expects a plugin's completions to end with one of these, which says whether to offer file names. */
const [FILES, NO_FILES] = [':0', ':4'];

const SCRIPTS = {
  bash: `_sluice() {
  local IFS=$'\\n'
  COMPREPLY=($(sluice __complete "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null | grep -v '^:'))
}
complete -o default -F _sluice sluice`,
  zsh: `_sluice() {
  local -a answer=("\${(@f)$(sluice __complete "\${(@)words[2,CURRENT]}" 2>/dev/null)}")
  if [[ $answer[-1] == ${FILES} ]]; then _files; else compadd -- \${answer:#:*}; fi
}
compdef _sluice sluice`,
  kubectl: '#!/bin/sh\nexec kubectl-sluice __complete "$@"',
};

async function rolloutsIn(options: ClusterOptions): Promise<Rollout[]> {
  const { listRollouts } = await import('./common/rollouts.js');
  let rollouts: Rollout[] = [];
  // Errors are ignored, because one would be printed in the middle of the user's command line.
  await withCluster(options, async ({ client, scope }) => {
    rollouts = await listRollouts(client.with({ timeoutMs: LIST_TIMEOUT_MS }), scope);
  }).catch(() => undefined);
  return rollouts;
}

async function groupNames(options: ClusterOptions): Promise<string[]> {
  const { groupNameOf } = await import('../core/api/rollout.js');
  return [...new Set((await rolloutsIn(options)).flatMap((rollout) => groupNameOf(rollout) ?? []))];
}

/** Returns the words that may follow `typed`, or undefined if a file name follows. */
async function candidates(program: Command, typed: string[], partial: string): Promise<string[] | undefined> {
  const [verb, ...rest] = inCommanderStyle(typed);
  const commands = program.createHelp().visibleCommands(program);
  const command = commands.find((each) => each.name() === verb);
  if (!command) return commands.map((each) => each.name());
  if (rest.at(-1) === '--group' && !partial.startsWith('-') && command.options.some(({ long }) => long === '--group')) {
    // After a Rollout's name, the flag takes no value.
    return command.parseOptions(rest.slice(0, -1)).operands.length > 0 ? [] : groupNames(command.opts());
  }
  const awaitingValue = command.options.find(
    ({ required, short, long }) => required && [short, long].includes(rest.at(-1) ?? ''),
  );
  if (awaitingValue) return awaitingValue.flags.includes('<file') ? undefined : (awaitingValue.argChoices ?? []);
  if (partial.startsWith('-')) return command.options.flatMap(({ long }) => long ?? []);
  const argument = command.registeredArguments[command.parseOptions(rest).operands.length];
  if (argument?.name() === 'name' && typeof command.opts().group !== 'string')
    return (await rolloutsIn(command.opts())).map(({ metadata }) => metadata.name);
  return command.registeredArguments.some(({ variadic }) => variadic) ? undefined : (argument?.argChoices ?? []);
}

export function addCompletionCommands(program: Command): void {
  program
    .command('completion')
    .description('print a completion script for a shell, or for kubectl')
    .addArgument(new Argument('<target>').choices(Object.keys(SCRIPTS)))
    .action((target: keyof typeof SCRIPTS) => {
      printLines([SCRIPTS[target]]);
    });

  program
    .command('__complete [words...]', { hidden: true })
    .helpOption(false)
    .allowUnknownOption()
    .action(async () => {
      // The words come from argv, because commander drops a "--".
      const words = process.argv.slice(3);
      const partial = words.pop() ?? '';
      const found = await candidates(program, words, partial);
      printLines(found ? [...found.filter((each) => each.startsWith(partial)), NO_FILES] : [FILES]);
    });
}
