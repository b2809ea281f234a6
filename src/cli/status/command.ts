import type { Command } from 'commander';
import type { ObjectName } from '../../core/objects/object.js';
import { pause } from '../../kube/pause.js';
import { rolloutCommand, withCluster, type ClusterOptions, type Session } from '../common/cluster-command.js';
import { interruptSignal } from '../common/interrupt.js';
import { outputOption, print, printLines, type OutputOptions } from '../common/output.js';
import { LiveOutput } from './live-output.js';

const REFRESH_MS = 200;

type Options = ClusterOptions & OutputOptions;

async function watchStatus({ client, invocation }: Session, name: ObjectName, options: Options): Promise<void> {
  const { RolloutFeed } = await import('../inspection/feed.js');
  const { statusText } = await import('./text.js');
  const interrupted = interruptSignal();
  const feed = new RolloutFeed(client, name, invocation);
  await feed.start();
  const liveOutput = new LiveOutput();
  let last = '';
  try {
    while (!interrupted.aborted) {
      const view = await feed.view(name);
      if (!view) throw new Error(`Rollout ${name.name} is gone`);
      const data = JSON.stringify(view);
      if (!options.output && process.stdout.isTTY) liveOutput.draw(statusText(view, Date.now()));
      else if (data !== last) {
        if (options.output === 'yaml') printLines(['---']);
        await print(options, view, () => [...statusText(view, Date.now()), '']);
      }
      last = data;
      await pause(REFRESH_MS, interrupted);
    }
  } finally {
    feed.stop();
  }
}

export function addStatusCommand(program: Command): void {
  rolloutCommand(program, 'status', "show a release's steps, pods, traffic and waits")
    .option('-w, --watch', 'keep showing it until Ctrl-C')
    .addOption(outputOption())
    .action((name: string, options: Options & { watch?: boolean }) =>
      withCluster(options, async (session) => {
        const { client, namespace, invocation } = session;
        const { getRollout } = await import('../common/rollouts.js');
        const rollout = await getRollout(client, { namespace, name });
        if (options.watch) return watchStatus(session, { namespace, name }, options);
        const { inspect } = await import('../inspection/inspect.js');
        const { viewOf } = await import('../inspection/view.js');
        const { statusText } = await import('./text.js');
        const view = viewOf(await inspect(client, rollout), invocation);
        await print(options, view, () => statusText(view, Date.now()));
      }),
    );
}
