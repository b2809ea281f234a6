import { CRDS, ROLLOUT_CRD } from '../../core/api/crd.js';
import { ROLLOUTS, VERSION } from '../../core/api/rollout.js';
import { DEPLOYMENTS } from '../../core/objects/kinds.js';
import type { KubeClient } from '../../kube/client.js';
import { stopDeployment } from '../common/stop-deployment.js';
import { changesFor, type Destination } from './changes.js';
import { label, survey, type Survey } from './survey.js';

function refuseObstacles({ obstacles }: Survey): void {
  if (obstacles.length > 0)
    throw new Error(
      `these cannot be carried over, so Kruise Rollouts stays in charge:\n${obstacles.map((line) => `  ${line}`).join('\n')}`,
    );
}

/** An object last written by an old Kruise is stored as v1alpha1, and Sluice could not list it before its webhook is up. */
async function storeAsBeta(client: KubeClient, { rollouts }: Survey): Promise<void> {
  const { storedVersions = [] } = (await client.get(CRDS, ROLLOUT_CRD))?.status ?? {};
  if (storedVersions.every((version) => version === VERSION)) return;
  for (const { metadata } of rollouts)
    await client.patch(ROLLOUTS, metadata, { type: 'merge', subresource: 'status', body: {} });
  await client.patch(CRDS, ROLLOUT_CRD, {
    type: 'merge',
    subresource: 'status',
    body: { status: { storedVersions: [VERSION] } },
  });
}

/** Resolves to a second survey, since a release may have begun after the first. */
async function stopKruise(client: KubeClient, found: Survey): Promise<Survey> {
  await storeAsBeta(client, found);
  for (const { metadata } of found.controllers) await stopDeployment(client, metadata);
  const again = await survey(client);
  if (again.obstacles.length === 0) return again;
  for (const { metadata, spec } of found.controllers)
    await client.patch(DEPLOYMENTS, metadata, { type: 'merge', body: { spec: { replicas: spec.replicas } } });
  return again;
}

export async function migrate(
  client: KubeClient,
  options: Destination & { apply?: boolean },
  print: (line: string) => void,
): Promise<void> {
  let found = await survey(client);
  refuseObstacles(found);
  const stops = found.controllers.map((each) => `stop ${label(each)}`);
  if (!options.apply) {
    const planned = [...stops, ...(await changesFor(client, found, options)).map(({ description }) => description)];
    print(
      planned.length > 0
        ? `This would:\n${planned.map((line) => `  ${line}\n`).join('')}Nothing was changed. Add --apply to do it.`
        : 'Nothing is left to take over.',
    );
    return;
  }
  for (const line of stops) print(`Going to ${line}`);
  found = await stopKruise(client, found);
  refuseObstacles(found);
  for (const { description, make } of await changesFor(client, found, options)) {
    print(`Going to ${description}`);
    await make();
  }
  const next = options.webhookUrl
    ? 'start the controller'
    : `run "helm install ${options.release} charts/sluice --namespace ${options.namespace} --create-namespace"`;
  print(
    `Done. Now ${next}. Do not run "helm uninstall" on Kruise Rollouts: it would delete the CRDs, and every Rollout with them.`,
  );
}
