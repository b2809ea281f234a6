import { Command } from 'commander';
import { addControllerCommand } from '../../src/cli/controller/command.js';
import { code, plain } from './markdown.js';

/** What `sluice controller --help` says of each flag. */
export function controllerFlagTable(): string[][] {
  const program = new Command();
  addControllerCommand(program);
  const help = program.createHelp();
  const options = program.commands.flatMap((command) => command.options);
  return [['Flag', 'Meaning'], ...options.map((each) => [code([each.flags]), plain(help.optionDescription(each))])];
}
