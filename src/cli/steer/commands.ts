import type { Command } from 'commander';
import { integerBetween } from '../common/arguments.js';
import { rolloutCommand, withCluster, type ClusterOptions } from '../common/cluster-command.js';
import { groupCommand, subjectOf, type GroupOptions } from '../common/group-command.js';
import { say } from '../common/output.js';
import type { GroupVerb, Request } from './actions.js';
import type { Expectation } from './expectation.js';
import type { UndoOptions } from './undo.js';

const DESCRIPTIONS = {
  approve: 'end the pause of the current step',
  promote: 'skip the remaining steps',
  override: "let the release through its policies' windows and freezes",
  abort: 'go back to the stable pods, and keep the new revision held',
  retry: 'release an aborted revision again, from step 1',
  pause: 'freeze the steps',
  resume: 'unfreeze them',
};

const parseStep = integerBetween(1, 50);

type Options = ClusterOptions & Expectation;

function run(name: string, request: Request, options: Options): Promise<void> {
  return withCluster(options, async ({ client, namespace }) => {
    const { act } = await import('./apply-action.js');
    say(await act(client, { namespace, name }, request, options));
  });
}

async function runOnEither(name: string | undefined, verb: GroupVerb, options: Options & GroupOptions): Promise<void> {
  const subject = subjectOf(name, options);
  if ('name' in subject) return run(subject.name, { verb }, options);
  const { revision, step } = options;
  return withCluster(options, async ({ client, namespace }) => {
    const { actOnGroup } = await import('./act-on-group.js');
    await actOnGroup(client, { namespace, ...subject }, { verb, revision, step }, say);
  });
}

function withExpectation(command: Command): Command {
  return command
    .option('--revision <name>', 'refuse if the release is of another')
    .option('--step <number>', 'refuse if the release is at another', parseStep);
}

/** A command that takes an `Expectation`. */
export function releaseCommand(program: Command, verb: string, description: string): Command {
  return withExpectation(rolloutCommand(program, verb, description));
}

export function addActionCommands(program: Command): void {
  for (const verb of ['approve', 'promote', 'override', 'abort', 'retry'] as const) {
    withExpectation(groupCommand(program, verb, DESCRIPTIONS[verb])).action(
      (name: string | undefined, options: Options & GroupOptions) => runOnEither(name, verb, options),
    );
  }
  for (const verb of ['pause', 'resume'] as const) {
    releaseCommand(program, verb, DESCRIPTIONS[verb]).action((name: string, options: Options) =>
      run(name, { verb }, options),
    );
  }
  releaseCommand(program, 'jump', 'go to another step, forward or back')
    .argument('<step>', 'counted from 1', parseStep)
    .action((name: string, step: number, options: Options) => run(name, { verb: 'jump', step }, options));
  releaseCommand(program, 'undo', "put the workload's earlier pod template back")
    .option('--to-revision <name>', 'default: the stable revision, or at rest the one that it replaced')
    .option('--now', 'skip the steps of the release that this starts')
    .action((name: string, options: ClusterOptions & UndoOptions) =>
      withCluster(options, async ({ client, namespace }) => {
        const { undo } = await import('./undo.js');
        say(await undo(client, { namespace, name }, options));
      }),
    );
  rolloutCommand(program, 'restart', 'replace every pod, through the steps').action(
    (name: string, options: ClusterOptions) =>
      withCluster(options, async ({ client, namespace }) => {
        const { restart } = await import('./restart.js');
        say(await restart(client, { namespace, name }));
      }),
  );
}
