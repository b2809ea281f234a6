import { carriesGrpc, grpcWarnings, hasBlindChecks } from '../analysis/grpc-warnings.js';
import type { Sources } from '../analysis/source.js';
import { analysisErrors, sourcesRead } from '../analysis/validate.js';
import type { Presets } from '../api/analysis.js';
import { asReleased, describePendingEdits, namesOtherWorkload } from '../api/as-released.js';
import { describeErrors, type FieldError } from '../api/field-error.js';
import { FINALIZER } from '../api/keys.js';
import { releaseOf } from '../api/position.js';
import { exitOf, isStarting, running } from '../api/release.js';
import {
  eldest,
  isDetached,
  ROLLOUTS,
  routingsOf,
  servicesOf,
  stepsOf,
  strategyOf,
  type Rollout,
} from '../api/rollout.js';
import { destinationErrors } from '../api/validate-hooks.js';
import { conflictErrors, specErrors, specWarnings } from '../api/validate.js';
import type { WorkloadObject } from '../api/workload-kinds.js';
import { sameJson } from '../objects/json.js';
import { HORIZONTAL_POD_AUTOSCALERS, INGRESSES, SERVICES } from '../objects/kinds.js';
import { hasFinalizer } from '../objects/metadata.js';
import { resourceId, type KubeObject } from '../objects/object.js';
import { asWrittenErrors, asWrittenPath } from '../policy/in-force.js';
import { revisionName } from '../release/names.js';
import { trafficOf } from '../traffic/registry.js';
import { Routing, UNFIT } from '../traffic/routing.js';
import { NO_PODS } from '../traffic/services/service-split.js';
import { providerErrors } from '../traffic/validate.js';
import { pauseRestart } from '../workloads/canary-deployment.js';
import { heldBy } from '../workloads/hold-record.js';
import { hold } from '../workloads/hold.js';
import { workloadStyleOf } from '../workloads/registry.js';
import { workloadWarnings } from '../workloads/warnings.js';
import { readUnderPolicies, underPolicies } from './policies.js';
import type { Cache, Cluster } from './ports.js';
import { indexKeys, keyTo, namespaceKey } from './relations.js';
import { readRouting, scriptsFor } from './routing-objects.js';
import { rolloutsOf, workloadOf } from './snapshot.js';

export interface Verdict {
  errors: FieldError[];
  warnings: string[];
}

/** What the administrator has set up for Rollouts to use. */
export interface Provisions {
  presets: Presets;
  allowedHosts: string[];
  sources: Sources;
  partitionPercentLimit: number;
  featureGates: { keepHeld: boolean };
}

/** The update with its hold, or nothing if it passes as it is. `leading` says that the cache is the reconciler's own. */
export async function admitWorkload(
  cluster: Cluster,
  before: WorkloadObject,
  after: WorkloadObject,
  leading: boolean,
): Promise<WorkloadObject | undefined> {
  const cached = eldest(rolloutsOf(cluster, before));
  // Holding for a Rollout that has just gone would leave the workload paused for good.
  // One with the finalizer cannot go unseen by the leader, which reads the workload again before it lets go.
  if (cached && !heldBy(before) && !(leading && hasFinalizer(cached, FINALIZER)))
    await cluster.refresh(ROLLOUTS, cached.metadata);
  return hold(before, after, eldest(rolloutsOf(cluster, before))) ?? pauseRestart(before, after);
}

async function conflicts(cluster: Cluster, rollout: Rollout): Promise<FieldError[]> {
  const { namespace, name } = rollout.metadata;
  const { workloadRef } = rollout.spec;
  const keys = [
    keyTo(workloadRef, { namespace, name: workloadRef.name }),
    ...servicesOf(rollout).map((service) => keyTo(SERVICES, { namespace, name: service })),
  ];
  const others = (): Rollout[] =>
    [...new Set(keys.flatMap((key) => cluster.find(ROLLOUTS, key)))].filter(({ metadata }) => metadata.name !== name);
  for (const { metadata } of others()) await cluster.refresh(ROLLOUTS, metadata);
  return others().flatMap((other) => {
    const errors = conflictErrors(rollout, other);
    return errors.length > 0 ? errors : conflictErrors(rollout, asReleased(other));
  });
}

export function handBackWarnings(rollout: Rollout, { featureGates }: Pick<Provisions, 'featureGates'>): string[] {
  const release = releaseOf(rollout);
  const exit = exitOf(release);
  if (release.stage === 'Idle' || isDetached(rollout) || (exit && exit !== 'Abort')) return [];
  const workload = `${rollout.spec.workloadRef.kind}/${rollout.spec.workloadRef.name}`;
  if (featureGates.keepHeld) return [`${workload} will go back to its stable revision, and stay held`];
  return exit === 'Abort'
    ? [`${workload} will stay held, because ${revisionName(release)} was aborted`]
    : [
        `a release is running: Kubernetes will roll ${revisionName(release)} out to all of ${workload}, with no further steps`,
      ];
}

async function checkWarnings(cluster: Pick<Cluster, 'list'>, rollout: Rollout): Promise<string[]> {
  if (!hasBlindChecks(rollout)) return [];
  const scope = { namespace: rollout.metadata.namespace, selector: {} };
  const lists = [SERVICES, INGRESSES].map((type) => cluster.list<KubeObject>(type, scope).catch(() => []));
  const grpcObjects = (await Promise.all(lists)).flat().filter(carriesGrpc);
  const ids = grpcObjects.map((object) => resourceId(object, object.metadata.name));
  return grpcWarnings(rollout, ids);
}

/** Autoscalers are not cached until there is a release. A warning is not worth a failure. */
export async function warningsAbout(
  cluster: Pick<Cluster, 'list'>,
  rollout: Rollout,
  workload: WorkloadObject | undefined,
): Promise<string[]> {
  const ofChecks = await checkWarnings(cluster, rollout);
  if (!workload) return ofChecks;
  const scope = { namespace: rollout.metadata.namespace, selector: {} };
  const autoscalers = await cluster.list(HORIZONTAL_POD_AUTOSCALERS, scope).catch(() => []);
  const key = keyTo(workload, workload.metadata);
  const ofWorkload = workloadWarnings(
    workloadStyleOf(rollout),
    rollout,
    workload,
    autoscalers.find((each) => indexKeys(each).includes(key)),
  );
  return [...ofWorkload, ...ofChecks];
}

/** What would stop a release is a warning too: the objects may be mended before one starts, or in the same apply. */
async function routingWarnings(cluster: Cluster, rollout: Rollout): Promise<string[]> {
  const routing = new Routing(rollout, (await readRouting(cluster, rollout, new Map())).routing, NO_PODS);
  const mirrors = stepsOf(rollout).flatMap((step) => (step.mirror && trafficOf(step)) || []);
  const { reason = '', message = '' } = routing.routeProblem(mirrors) ?? {};
  return [...(UNFIT.includes(reason) ? [`no release can start: ${message}`] : []), ...routing.warnings];
}

function editWarnings(before: Rollout | undefined, after: Rollout): string[] {
  const released = before && asReleased({ ...after, status: before.status });
  const release = released && running(releaseOf(released));
  if (!release || (isStarting(release) && !namesOtherWorkload(released))) return [];
  const pending = describePendingEdits(released, release);
  return pending ? [pending] : [];
}

/** A source that has broken since the Rollout named it must not stand in the way of other edits. */
function unusableSources(
  before: Rollout | undefined,
  after: Rollout,
  { presets, sources }: Pick<Provisions, 'presets' | 'sources'>,
): Verdict {
  const verdict: Verdict = { errors: [], warnings: [] };
  const named = before && sourcesRead(before, presets);
  for (const [name, field] of sourcesRead(after, presets)) {
    const cause = sources.find(name, after.metadata.namespace ?? '');
    if (typeof cause !== 'string') continue;
    if (name === undefined || named?.has(name)) verdict.warnings.push(`${field}: ${cause}, so releases will wait`);
    else verdict.errors.push({ field, cause });
  }
  return verdict;
}

async function errorsIn(cluster: Cluster, rollout: Rollout, provisions: Provisions): Promise<FieldError[]> {
  const { presets, allowedHosts, sources, partitionPercentLimit } = provisions;
  return asWrittenErrors(rollout, [
    ...specErrors(rollout, partitionPercentLimit),
    ...providerErrors(rollout, await scriptsFor(cluster, rollout)),
    ...analysisErrors(rollout, presets, sources),
    ...destinationErrors(rollout, allowedHosts),
  ]);
}

/** What a policy has made wrong, by being edited or deleted, must not stand in the way of other edits. */
async function specVerdict(
  cluster: Cluster,
  before: Rollout | undefined,
  after: Rollout,
  provisions: Provisions,
): Promise<Verdict> {
  const errors = await errorsIn(cluster, after, provisions);
  const dependsOnPolicy = before && (before.inForce !== undefined || !strategyOf(before).steps?.length);
  const earlier = errors.length > 0 && dependsOnPolicy ? await errorsIn(cluster, before, provisions) : [];
  const isOld = (error: FieldError): boolean => earlier.some((each) => sameJson(each, error));
  return {
    errors: errors.filter((each) => !isOld(each)),
    warnings: errors.filter(isOld).map((each) => `${describeErrors([each])}, so releases will wait`),
  };
}

export async function admitRollout(
  cluster: Cluster,
  stored: Rollout | undefined,
  written: Rollout,
  provisions: Provisions,
): Promise<Verdict> {
  const { presets, sources, featureGates } = provisions;
  // The policy that has its steps may have come in the same apply.
  if (!strategyOf(await readUnderPolicies(cluster, written)).steps?.length) await cluster.refreshPolicies?.();
  const [before, after] = [stored && underPolicies(cluster, stored), await readUnderPolicies(cluster, written)];
  const ofSpec = await specVerdict(cluster, before, after, provisions);
  const unusable = unusableSources(before, after, { presets, sources });
  const errors = [...ofSpec.errors, ...asWrittenErrors(after, unusable.errors), ...(await conflicts(cluster, after))];
  const disabling = before && after.spec.disabled && !before.spec.disabled;
  const handBack = disabling ? handBackWarnings(before, { featureGates }) : [];
  const workload = errors.length > 0 ? undefined : await workloadOf(cluster, after).catch(() => undefined);
  const risks = [
    ...(await warningsAbout(cluster, after, workload)),
    ...(errors.length > 0 ? [] : await routingWarnings(cluster, after).catch(() => [])),
  ];
  const warnings = [
    ...specWarnings(after),
    ...unusable.warnings,
    ...handBack,
    ...editWarnings(before, after),
    ...risks,
  ];
  return { errors, warnings: [...ofSpec.warnings, ...warnings.map((each) => asWrittenPath(after, each))] };
}

/** The Rollouts of a namespace whose releases may have split their pods into two sides. */
export function splittingRollouts(cache: Cache, namespace: string | undefined): Rollout[] {
  return cache
    .find(ROLLOUTS, namespaceKey(ROLLOUTS, namespace))
    .map(asReleased)
    .filter((each) => releaseOf(each).stage !== 'Aborted' && routingsOf(each).length > 0 && !isDetached(each));
}
