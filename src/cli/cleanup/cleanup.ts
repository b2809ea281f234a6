import { setTimeout as sleep } from 'node:timers/promises';
import { KubeCluster } from '../../controller/cache/kube-cluster.js';
import { SYSTEM_CLOCK } from '../../controller/clock.js';
import type { Rollout } from '../../core/api/rollout.js';
import type { KubeObject } from '../../core/objects/object.js';
import { ReconcileLoop } from '../../core/reconcile/reconciler.js';
import { ROLLOUT_KIND } from '../../core/reconcile/rollouts.js';
import type { KubeClient } from '../../kube/client.js';
import { approverRefusal } from '../common/approver-refusal.js';
import { listIfServed } from '../common/rollouts.js';
import { withInMemoryRollout } from './in-memory-rollout.js';
import { findLeftovers, TRACED_TYPES, type Leftovers } from './leftovers.js';

const LOOK_AGAIN_MS = 100;

type Print = (line: string) => void;

export interface CleanupOptions {
  /** Unset for every namespace. */
  namespace: string | undefined;
  name: string | undefined;
  apply: boolean;
}

async function undo(real: KubeCluster, standIn: Rollout, print: Print, failed: AbortSignal): Promise<void> {
  const cluster = withInMemoryRollout(real, standIn);
  const reconciler = new ReconcileLoop(ROLLOUT_KIND, {
    cluster,
    clock: SYSTEM_CLOCK,
    report: (_rollout, report) => {
      if (report.kind === 'warning' || (report.kind === 'step' && report.stage !== 'started'))
        print(`  ${report.message}`);
    },
    wake: () => undefined,
  });
  while (cluster.standIn) {
    failed.throwIfAborted();
    // What this user cannot read would be waited for without end.
    const { waitingFor, message } = cluster.standIn.status ?? {};
    if (['RouteUnreadable', 'WorkloadUnreadable'].includes(waitingFor?.reason ?? '')) throw new Error(message);
    await reconciler.reconcile(standIn.metadata);
    await sleep(LOOK_AGAIN_MS);
  }
}

async function undoAll(client: KubeClient, all: Leftovers[], print: Print): Promise<void> {
  const failure = new AbortController();
  const cluster: KubeCluster = new KubeCluster(client, {
    onChange: () => undefined,
    onError: (_type, error) => {
      failure.abort(error);
      cluster.stop();
    },
  });
  try {
    await cluster.start();
    for (const { standIn } of all) {
      print(`Undoing ${standIn.metadata.namespace ?? ''}/${standIn.metadata.name}`);
      await undo(cluster, standIn, print, failure.signal).catch((error: unknown) => {
        const refusal = approverRefusal(error);
        if (!refusal) throw error;
        throw new Error(`${refusal}. The cleanup has stopped part of the way; an approver can run it again`);
      });
    }
  } finally {
    cluster.stop();
  }
}

/** Lists what vanished Rollouts left and, with `apply`, undoes it as their deletion would have. */
export async function cleanUp(client: KubeClient, options: CleanupOptions, print: Print): Promise<void> {
  const { namespace, name, apply } = options;
  const objects: KubeObject[] = [];
  for (const type of TRACED_TYPES) objects.push(...(await listIfServed(client, type, { namespace })));
  const all = findLeftovers(objects).filter(({ standIn }) => name === undefined || standIn.metadata.name === name);
  for (const { standIn, descriptions } of all) {
    print(`Rollout ${standIn.metadata.namespace ?? ''}/${standIn.metadata.name} is gone, and left:`);
    for (const description of descriptions) print(`  ${description}`);
  }
  if (all.length === 0) print(`Nothing is left behind in ${namespace ? `namespace ${namespace}` : 'any namespace'}.`);
  else if (!apply) print('Nothing was changed. Add --apply to undo this.');
  else {
    await undoAll(client, all, print);
    print('Done.');
  }
}
