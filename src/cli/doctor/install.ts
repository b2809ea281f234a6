import { PROBE_ANSWER, probeIn } from '../../controller/admission/review.js';
import { KRUISE_CONFIGURATION, MUTATING } from '../../controller/admission/webhooks.js';
import { LEASE_NAME } from '../../controller/options.js';
import { allCrds, CRDS, type Crd } from '../../core/api/crd.js';
import { ROLLOUT_POLICIES } from '../../core/api/policy.js';
import { ROLLOUTS } from '../../core/api/rollout.js';
import { ApiError } from '../../core/objects/api-error.js';
import { LEASES } from '../../kube/lease-lock.js';
import { span } from '../common/durations.js';
import { truncatedList } from '../common/truncated-list.js';
import { finding, type Check } from './check.js';

interface Schema {
  properties?: Record<string, Schema>;
  items?: Schema;
}

function storedSchema(crd: Crd): Schema {
  const versions: { storage: boolean; schema?: { openAPIV3Schema: Schema } }[] = crd.spec.versions;
  return versions.find(({ storage }) => storage)?.schema?.openAPIV3Schema ?? {};
}

function missingFields(wanted: Schema, live: Schema, at = ''): string[] {
  return Object.entries((wanted.items ?? wanted).properties ?? {}).flatMap(([name, child]) => {
    const counterpart = (live.items ?? live).properties?.[name];
    return counterpart ? missingFields(child, counterpart, `${at}${name}.`) : at + name;
  });
}

function crdProblem(wanted: Crd, live: Crd | undefined): string | undefined {
  if (!live) return `${wanted.metadata.name} is missing`;
  const missing = missingFields(storedSchema(wanted), storedSchema(live));
  return missing.length > 0 ? `the API server would drop ${truncatedList(missing, 3)}` : undefined;
}

function lacksConversionWebhook({ spec }: Crd): boolean {
  return spec.conversion?.strategy !== 'Webhook' && spec.versions.some(({ served, storage }) => served && !storage);
}

export const checkCrds: Check = async ({ client }) => {
  const crds = await Promise.all(
    allCrds().map(async (wanted) => ({ wanted, live: await client.get(CRDS, wanted.metadata) })),
  );
  const advice = 'run "sluice crd | kubectl apply --server-side -f -"';
  const needed = crds.filter(({ wanted, live }) => live ?? !wanted.metadata.name.startsWith(ROLLOUT_POLICIES.plural));
  const problem = needed.map(({ wanted, live }) => crdProblem(wanted, live)).find(Boolean);
  if (problem) return finding('failed', `${problem}; ${advice}`);
  if (crds.some(({ live }) => live && lacksConversionWebhook(live)))
    return finding('failed', 'a v1alpha1 Rollout would be stored unconverted; a running controller sets conversion up');
  if (needed.length < crds.length) return finding('warning', `there is none for ${ROLLOUT_POLICIES.kind}; ${advice}`);
  return finding('ok', 'all have every field of this version');
};

export const checkKruiseAbsent: Check = async ({ client }) =>
  (await client.get(MUTATING, KRUISE_CONFIGURATION))
    ? finding('failed', `it is installed (${KRUISE_CONFIGURATION.name}) and would drive the same Rollouts; remove it`)
    : finding('ok', 'not installed');

/**
 * Creates a special Rollout as a dry run. The mutating webhook marks it and the validating one refuses it with a known
 * message, which shows that the API server reaches both.
 */
export const checkWebhooks: Check = async ({ client, controllerNamespace, namespace = controllerNamespace }) => {
  try {
    await client.create(ROLLOUTS, probeIn(namespace), { dryRun: true });
    return finding('failed', `none is registered for namespace ${namespace}, so a new revision would go out unheld`);
  } catch (error) {
    if (!(error instanceof ApiError) || [401, 403].includes(error.code)) throw error;
    if (error.message.includes(PROBE_ANSWER)) return finding('ok', 'the API server reaches both');
    if (error.code !== 422) return finding('failed', error.message);
    return finding('failed', 'the mutating one is not called, so a new revision would go out unheld');
  }
};

export const checkLeader: Check = async ({ client, controllerNamespace }) => {
  const lease = await client.get(LEASES, { namespace: controllerNamespace, name: LEASE_NAME });
  const where = `Lease ${controllerNamespace}/${LEASE_NAME}`;
  if (!lease) return finding('skipped', `there is no ${where}, as for a controller without --leader-elect`);
  const { holderIdentity, renewTime = '', leaseDurationSeconds = 0 } = lease.spec ?? {};
  if (!holderIdentity) return finding('failed', `nobody holds ${where}, so no release advances`);
  const age = Date.now() - Date.parse(renewTime);
  return age <= leaseDurationSeconds * 1000
    ? finding('ok', holderIdentity)
    : finding('failed', `${holderIdentity} last renewed ${where} ${span(age || 0)} ago, by this machine's clock`);
};
