import { DEPLOYMENTS, PODS } from '../../src/core/objects/kinds.js';
import { Informer } from '../../src/kube/informer.js';
import { behaviour } from '../support/sandbox/batch-job.js';
import { repeat, report } from './figures.js';

/** From the pod's status with the restart that breaks the limit, until the Rollout's with the abort. */
export async function crashLoop(rig) {
  const strategy = { analysis: { checks: [{ name: 'crashes', pods: { maxRestarts: 1 } }] } };
  const names = await rig.apps(rig.options.runs, { replicas: 2, strategy });
  const restartedAt = new Map();
  const onChange = ({ metadata: { labels }, status }) => {
    if (status.containerStatuses?.[0].restartCount >= 2 && !restartedAt.has(labels.app))
      restartedAt.set(labels.app, performance.now());
  };
  const pods = new Informer(rig.client, PODS, { onChange, onError: () => undefined });
  await pods.start();
  const times = await repeat(names.length, async (run) => {
    const name = names[run];
    const aborted = rig.rollouts.until(name, ({ status }) => status.position?.exit === 'Abort');
    const template = { metadata: { annotations: behaviour({ 'crash-after-seconds': 1 }) } };
    await rig.client.patch(DEPLOYMENTS, name, { type: 'merge', body: { spec: { template } } });
    return (await aborted) - restartedAt.get(name.name);
  });
  pods.stop();
  report('from the restart that breaks the limit until the abort', times, 'ms');
}
