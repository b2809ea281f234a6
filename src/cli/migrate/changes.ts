import { applyWebhooks, registerWebhooks } from '../../controller/admission/registration.js';
import { KRUISE_CONFIGURATION, MUTATING, VALIDATING, webhooksByKind } from '../../controller/admission/webhooks.js';
import { allCrds, CRDS, type Crd } from '../../core/api/crd.js';
import { GROUP } from '../../core/api/rollout.js';
import { STABLE_REVISION } from '../../core/api/keys.js';
import { ROLLOUTS, type Rollout } from '../../core/api/rollout.js';
import { workloadTypeOf } from '../../core/api/workload-kinds.js';
import { NAMESPACES } from '../../core/objects/kinds.js';
import type { Labels, ObjectName, ResourceType } from '../../core/objects/object.js';
import { readPath } from '../../core/objects/paths.js';
import { CONFIG_MAPS, SCRIPTS_CONFIG_MAP, type ScriptSources } from '../../core/traffic/scripts.js';
import type { KubeClient } from '../../kube/client.js';
import { describeObject, type KruiseInstall } from './kruise-install.js';

/** The Service and port of the chart's defaults. */
const WEBHOOK_SERVICE = { name: 'sluice-webhook', port: 9443 };
/** With Helm's field manager, label and annotations on these objects, `helm install` adopts them with no conflict. */
const HELM = 'helm';

export interface SluiceInstall {
  namespace: string;
  release: string;
  webhookUrl?: URL;
}

interface Change {
  description: string;
  apply: () => Promise<unknown>;
}

function helmOwnership({ namespace, release }: SluiceInstall): { labels: Labels; annotations: Labels } {
  return {
    labels: { 'app.kubernetes.io/managed-by': 'Helm' },
    annotations: { 'meta.helm.sh/release-name': release, 'meta.helm.sh/release-namespace': namespace },
  };
}

async function replaceCrd(client: KubeClient, crd: Crd, to: SluiceInstall): Promise<void> {
  const body = { ...crd, metadata: { ...crd.metadata, ...helmOwnership(to) } };
  await client.patch(CRDS, crd.metadata, { type: 'apply', force: true, fieldManager: HELM, body });
  const conversion = { strategy: 'None', webhook: null };
  await client.patch(CRDS, crd.metadata, { type: 'merge', body: { spec: { conversion } } });
}

async function crdChanges(client: KubeClient, to: SluiceInstall): Promise<Change[]> {
  const changes: Change[] = [];
  for (const crd of allCrds()) {
    const live = await client.get(CRDS, crd.metadata);
    const hasSluiceSchema = live?.spec.versions.every(
      (version) =>
        // Kruise Rollouts has no CRD outside its own group.
        !crd.metadata.name.endsWith(GROUP) ||
        readPath(version, 'schema.openAPIV3Schema.properties.status.properties.graceExpectations'),
    );
    const convertedByKruise = JSON.stringify(live?.spec.conversion ?? {}).includes('kruise');
    const description = `${live ? 'replace' : 'create'} the CRD ${crd.metadata.name}`;
    if (!hasSluiceSchema || convertedByKruise) changes.push({ description, apply: () => replaceCrd(client, crd, to) });
  }
  return changes;
}

/** Sluice's webhooks are registered before Kruise's go, and fail closed, so that no new revision skips its steps. */
async function webhookChanges(client: KubeClient, to: SluiceInstall): Promise<Change[]> {
  const kruiseWebhooks: [ResourceType, ObjectName][] = [
    [VALIDATING, { name: KRUISE_CONFIGURATION.name.replace('mutating', 'validating') }],
    [MUTATING, KRUISE_CONFIGURATION],
  ];
  const deletions: Change[] = [];
  for (const [type, name] of kruiseWebhooks) {
    if (await client.get(type, name))
      deletions.push({ description: `delete the ${type.kind} ${name.name}`, apply: () => client.delete(type, name) });
  }
  if (deletions.length === 0) return [];
  const service = { ...WEBHOOK_SERVICE, namespace: to.namespace };
  const asHelm = { ...helmOwnership(to), fieldManager: HELM };
  const apply = (): Promise<void> =>
    to.webhookUrl
      ? registerWebhooks(client, to.webhookUrl, to)
      : applyWebhooks(
          client,
          to,
          webhooksByKind((path) => ({ service: { ...service, path } })),
          asHelm,
        );
  return [{ description: "register Sluice's webhooks, which refuse new revisions until it runs", apply }, ...deletions];
}

/** The scripts that Sluice will have. A ConfigMap that is in its namespace already is not replaced. */
export async function scriptsAfter(
  client: KubeClient,
  kruise: KruiseInstall,
  to: SluiceInstall,
): Promise<ScriptSources> {
  const existing = await client.get(CONFIG_MAPS, { namespace: to.namespace, name: SCRIPTS_CONFIG_MAP });
  return (existing ? existing.data : kruise.scripts) ?? {};
}

async function scriptChanges(client: KubeClient, namespace: string, data?: ScriptSources): Promise<Change[]> {
  const metadata = { namespace, name: SCRIPTS_CONFIG_MAP };
  if (!data || (await client.get(CONFIG_MAPS, metadata))) return [];
  const apply = async (): Promise<void> => {
    if (!(await client.get(NAMESPACES, { name: namespace })))
      await client.create(NAMESPACES, { apiVersion: 'v1', kind: NAMESPACES.kind, metadata: { name: namespace } });
    await client.create(CONFIG_MAPS, { apiVersion: 'v1', kind: CONFIG_MAPS.kind, metadata, data });
  };
  return [{ description: `copy the ConfigMap ${SCRIPTS_CONFIG_MAP} to namespace ${namespace}`, apply }];
}

/** Clears the status and the stable-revision label, because Kruise's names for revisions would mislead Sluice. */
async function clearKruiseState(client: KubeClient, { metadata, spec }: Rollout): Promise<void> {
  const type = workloadTypeOf(spec.workloadRef);
  const workload = type && (await client.get(type, { namespace: metadata.namespace, name: spec.workloadRef.name }));
  const labels = { [STABLE_REVISION]: null };
  if (type && workload?.metadata.labels?.[STABLE_REVISION])
    await client.patch(type, workload.metadata, { type: 'merge', body: { metadata: { labels } } });
  await client.patch(ROLLOUTS, metadata, { type: 'merge', subresource: 'status', body: { status: null } });
}

/**
 * Lists, in order, the changes to make once Kruise's controller has stopped. They are worked out from the cluster's
 * state, so an interrupted migration can be run again.
 */
export async function changesFor(client: KubeClient, kruise: KruiseInstall, to: SluiceInstall): Promise<Change[]> {
  const changes = await scriptChanges(client, to.namespace, kruise.scripts);
  changes.push(...(await crdChanges(client, to)), ...(await webhookChanges(client, to)));
  for (const rollout of kruise.rollouts.filter(({ status }) => status)) {
    const description = `clear the status of ${describeObject(rollout)}, for Sluice to adopt it`;
    changes.push({ description, apply: () => clearKruiseState(client, rollout) });
  }
  return changes;
}
