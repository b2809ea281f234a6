import type { Command } from 'commander';
import { addCheckCommand } from './check/command.js';
import { addCleanupCommand } from './cleanup/command.js';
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
export const COMMANDS: Record<string, ((program: Command) => void)[]> = {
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
