#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import { Command } from 'commander';
import { messageOf } from '../core/objects/api-error.js';
import { addCheckCommand } from './check/command.js';
import { addCleanupCommand } from './cleanup/command.js';
import { EXIT } from './common/exit-codes.js';
import { inCommanderStyle } from './common/kubectl-style.js';
import { PROGRAM_NAME } from './common/program-name.js';
import { printable } from './common/terminal.js';
import { addCompletionCommands } from './completion.js';
import { addControllerCommand } from './controller/command.js';
import { addConvertCommand } from './convert/command.js';
import { addCrdCommand } from './crd.js';
import { addDashboardCommand } from './dashboard/command.js';
import { addDemoCommand } from './demo/command.js';
import { addDetachCommands } from './detach/commands.js';
import { addDoctorCommand } from './doctor/command.js';
import { addExportCommand } from './export/command.js';
import { addHistoryCommand } from './history/command.js';
import { addInitCommand } from './init/command.js';
import { addLintCommand } from './lint/command.js';
import { addListCommand } from './list/command.js';
import { addMigrateCommand } from './migrate/command.js';
import { addPlanCommand } from './plan/command.js';
import { addRetireCommand } from './retire/command.js';
import { addStatusCommand } from './status/command.js';
import { addActionCommands } from './steer/commands.js';
import { addWaitCommand } from './wait/command.js';

// By heading in the help. Commands load their code when they run: the Kubernetes client alone takes half a second.
const COMMANDS: Record<string, ((program: Command) => void)[]> = {
  'Follow a release:': [addListCommand, addStatusCommand, addHistoryCommand, addWaitCommand, addDashboardCommand],
  'Steer a release:': [addActionCommands],
  'Write a Rollout:': [addInitCommand, addConvertCommand, addLintCommand, addPlanCommand, addCheckCommand],
  'Run Sluice:': [
    addDoctorCommand,
    addControllerCommand,
    addDetachCommands,
    addExportCommand,
    addCleanupCommand,
    addMigrateCommand,
    addRetireCommand,
    addCrdCommand,
  ],
  'Other:': [addDemoCommand, addCompletionCommands],
};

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
