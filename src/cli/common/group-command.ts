import { InvalidArgumentError, type Command } from 'commander';
import { parseRolloutName } from './arguments.js';
import { clusterCommand } from './cluster-command.js';

export interface GroupOptions {
  /** True if the flag has no value. */
  group?: string | true;
}

export type GroupName = { group: string } | { groupOf: string };

/** Only a label's value, so that it cannot add to a selector. */
export function parseGroupName(text: string): string {
  if (/^[a-z0-9]([\w.-]{0,61}[a-z0-9])?$/i.test(text)) return text;
  throw new InvalidArgumentError('Expected the value of the label sluice.dev/group, such as shop.');
}

/** A command for one Rollout, or for a group. */
export function groupCommand(program: Command, verb: string, description: string): Command {
  return clusterCommand(program, verb, description)
    .argument('[name]', 'the Rollout', parseRolloutName)
    .option('--group [group]', "every member of that group, or of the named Rollout's", parseGroupName);
}

export function subjectOf(name: string | undefined, { group }: GroupOptions): { name: string } | GroupName {
  if (typeof group === 'string') {
    if (name === undefined) return { group };
    throw new Error(`give either "${name} --group" or "--group ${group}", not both names`);
  }
  if (name === undefined) throw new Error('give the name of a Rollout, or --group with the name of a group');
  return group ? { groupOf: name } : { name };
}
