import { unlessCode } from '../../core/objects/api-error.js';
import { edit } from '../../core/objects/write.js';
import type { Cluster } from '../../core/reconcile/ports.js';
import type { KubeClient } from '../../kube/client.js';
import { GUARDED_ROLLOUTS, GUARDED_WORKLOADS, NO_APPROVER, noApproverCondition } from './approver-rules.js';
import { SyncLoop } from './sync-loop.js';
import { configurationOf, guardName, VALIDATING, type Install } from './webhooks.js';

/** Keeps the approvers in the webhook configuration, where the API server has them while no replica is up. */
export function publishApprovers(
  { client, cluster, install }: { client: KubeClient; cluster: Pick<Cluster, 'policies'>; install: Install },
  signal: AbortSignal,
  onError: (error: unknown) => void,
): SyncLoop {
  const sync = async (): Promise<undefined> => {
    const [[configuration], policies = []] = [configurations.list(), cluster.policies?.()];
    if (!configuration || typeof policies === 'string') return;
    const write = edit(VALIDATING, configuration, ({ webhooks = [] }) => {
      for (const kind of [GUARDED_ROLLOUTS, GUARDED_WORKLOADS]) {
        const webhook = webhooks.find(({ name }) => name === guardName(kind));
        const [wanted, present = []] = [noApproverCondition(kind, policies), webhook?.matchConditions];
        if (!webhook || present.find(({ name }) => name === NO_APPROVER)?.expression === wanted?.expression) continue;
        webhook.matchConditions = [...present.filter(({ name }) => name !== NO_APPROVER), ...(wanted ? [wanted] : [])];
      }
    });
    // After a conflict, the watch brings the newer version.
    if (write?.verb === 'patch') await unlessCode(409, client.patch(VALIDATING, write.name, write.patch));
  };
  const loop = new SyncLoop(client, signal, sync, onError);
  const configurations = loop.watch(VALIDATING, { fieldSelector: `metadata.name=${configurationOf(install).name}` });
  return loop;
}
