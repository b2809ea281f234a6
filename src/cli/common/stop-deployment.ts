import { setTimeout as sleep } from 'node:timers/promises';
import { DEPLOYMENTS, PODS } from '../../core/objects/kinds.js';
import type { ObjectName } from '../../core/objects/object.js';
import { selectorQuery } from '../../core/objects/selector.js';
import type { KubeClient } from '../../kube/client.js';

const STOP_TIMEOUT_MS = 120_000;
const POLL_MS = 250;

/** Scales a controller's Deployment to 0, and resolves when its pods are gone. */
export async function stopDeployment(client: KubeClient, name: ObjectName): Promise<void> {
  const { namespace } = name;
  const deployment = await client.patch(DEPLOYMENTS, name, { type: 'merge', body: { spec: { replicas: 0 } } });
  const labelSelector = selectorQuery(deployment.spec.selector);
  const deadline = performance.now() + STOP_TIMEOUT_MS;
  while ((await client.list(PODS, { namespace, labelSelector })).items.length > 0) {
    if (performance.now() > deadline)
      throw new Error(`the controller's pods in ${namespace ?? ''} have not stopped; try again once they have`);
    await sleep(POLL_MS);
  }
}
