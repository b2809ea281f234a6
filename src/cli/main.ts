#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import { Command } from 'commander';
import { messageOf } from '../core/objects/api-error.js';
import { EXIT } from './common/exit-codes.js';
import { inCommanderStyle } from './common/kubectl-style.js';
import { PROGRAM_NAME } from './common/program-name.js';
import { printable } from './common/terminal.js';
import { addControllerCommand } from './controller/command.js';

// The controller runs for good, and would keep the other commands in its memory.
const { COMMANDS } =
  process.argv[2] === 'controller' ? { COMMANDS: { '': [addControllerCommand] } } : await import('./commands.js');

// The sources, the npm package and the image all have it two folders up.
const { version } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8')) as {
  version: string;
};

const program = new Command(PROGRAM_NAME)
  .description('Progressive delivery for Kubernetes that loses no request')
  .version(version, '--version', 'print the version')
  .enablePositionalOptions();
for (const [heading, additions] of Object.entries(COMMANDS)) {
  program.commandsGroup(heading);
  for (const add of additions) add(program);
}
program.helpCommand(true);

process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  // The reader has had enough, as in `sluice list | head -1`.
  if (error.code === 'EPIPE') process.exit();
  throw error;
});

try {
  await program.parseAsync(inCommanderStyle(process.argv.slice(2)), { from: 'user' });
} catch (error) {
  console.error(`error: ${messageOf(error).split('\n').map(printable).join('\n')}`);
  process.exitCode = EXIT.error;
}
