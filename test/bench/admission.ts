import { setTimeout as sleep } from 'node:timers/promises';
import { DEPLOYMENTS } from '../../src/core/objects/kinds.js';
import { KubeconfigFiles } from '../../src/kube/kubeconfig.js';
import { Transport } from '../../src/kube/transport.js';
import { quantile, report } from './figures.js';

/** Dry runs of a template change to a managed Deployment and to an unmanaged twin, in turns. Resolves to the first's ms. */
export async function admission(rig, name, label, goOn) {
  const transport = new Transport(new KubeconfigFiles([rig.sandbox.kubeconfig]).load());
  const twin = { ...name, name: `twin${rig.twins++}` };
  const { spec } = await rig.client.get(DEPLOYMENTS, name);
  await rig.client.create(DEPLOYMENTS, {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: twin,
    spec: { ...spec, replicas: 0 },
  });
  const time = async (target) => {
    const began = performance.now();
    const path = `/apis/apps/v1/namespaces/${target.namespace}/deployments/${target.name}?dryRun=All`;
    await transport.request({
      method: 'PATCH',
      path,
      contentType: 'application/merge-patch+json',
      body: { spec: { template: { metadata: { labels: { a: 'b' } } } } },
    });
    return performance.now() - began;
  };
  const [held, plain] = [[], []];
  while (goOn(held.length)) {
    held.push(await time(name));
    plain.push(await time(twin));
    await sleep(10);
  }
  transport.close();
  for (const share of [0.5, 0.99])
    report(
      `admission adds, ${label}, at quantile ${share} of ${held.length}`,
      quantile(held, share) - quantile(plain, share),
      'ms',
    );
  return held;
}
