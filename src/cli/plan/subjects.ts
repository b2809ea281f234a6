import * as z from 'zod';
import { describeErrors } from '../../core/api/field-error.js';
import { routingsOf, servicesOf, type Rollout } from '../../core/api/rollout.js';
import { intOrString } from '../../core/api/spec.js';
import { TRAFFIC_ROUTINGS, trafficRoutingSchema, type TrafficRouting } from '../../core/api/traffic-routing.js';
import { workloadTypeOf } from '../../core/api/workload-kinds.js';
import { HORIZONTAL_POD_AUTOSCALERS, SERVICES, type PodSpec } from '../../core/objects/kinds.js';
import { sameKind, typeKey, type Kind, type KubeObject } from '../../core/objects/object.js';
import { readPath } from '../../core/objects/paths.js';
import { asRollout, specErrors } from '../../core/traffic-routing/as-rollout.js';
import { providerFor, scriptKey, supportedKind } from '../../core/traffic/registry.js';
import { routeRefs } from '../../core/traffic/route-refs.js';
import { CONFIG_MAPS, SCRIPTS_CONFIG_MAP, scriptSource, type ScriptSources } from '../../core/traffic/scripts.js';
import { POLICY_TYPES, servicesNamedBy } from '../../core/traffic/service-policies.js';
import { canaryNames } from '../../core/traffic/services/two-services.js';
import { sharedRouteName } from '../../core/traffic/shared-route.js';
import { ManifestError, type Manifest } from '../common/manifests/manifests.js';
import { checkRollout, isMeantAsRollout } from '../lint/check-rollout.js';
import { objectSchema } from '../lint/check-shape.js';
import { describeFinding, parseManifest, type Finding } from '../lint/findings.js';
import { PolicyFiles } from '../lint/policy-files.js';

const MAX_REPLICAS = 5000;

const labels = z.record(z.string(), z.string()).optional();
const count = z.int().min(0).optional();
const podTotal = z.int().max(MAX_REPLICAS, `a plan simulates at most ${MAX_REPLICAS} pods`);
const kindSchema = z.object({ apiVersion: z.string(), kind: z.string() });
const identity = z.object({ name: z.string(), namespace: z.string().optional() });
const policySchema = kindSchema.extend({ metadata: identity, spec: z.unknown().optional() });
const preStop = z.object({
  sleep: z.object({ seconds: z.int() }).optional(),
  exec: z.object({ command: z.array(z.string()) }).optional(),
});
const container = z.looseObject({ name: z.string(), lifecycle: z.object({ preStop: preStop.optional() }).optional() });
const conditions = z.array(z.looseObject({ name: z.string(), value: z.string() })).optional();
const rollingUpdate = z.object({ maxSurge: intOrString, maxUnavailable: intOrString }).partial().optional();

const workloadSpec = z.looseObject({
  replicas: podTotal.min(1).optional(),
  minReadySeconds: count,
  progressDeadlineSeconds: count,
  revisionHistoryLimit: count,
  selector: z.looseObject({ matchLabels: labels }),
  strategy: z.looseObject({ rollingUpdate }).optional(),
  template: z.object({
    metadata: z.object({ labels, annotations: labels }),
    spec: z.looseObject({ containers: z.array(container).min(1), terminationGracePeriodSeconds: z.int().optional() }),
  }),
});
const serviceSpec = z.looseObject({ selector: labels, ports: z.array(z.looseObject({ port: z.int() })).optional() });
const path = z.object({ type: z.string(), value: z.string() }).partial().optional();
const routeRule = z.looseObject({
  matches: z.array(z.looseObject({ path, headers: conditions, queryParams: conditions })).optional(),
  backendRefs: z.array(z.looseObject({ name: z.string(), weight: z.int().min(0).optional() })).optional(),
});
const routeSpec = z.looseObject({
  parentRefs: z.array(z.looseObject({ name: z.string() })).optional(),
  rules: z.array(routeRule).optional(),
});

const autoscalerSpec = z.object({
  scaleTargetRef: z.object({ kind: z.string(), name: z.string() }),
  minReplicas: podTotal.min(0).default(1),
});
const scriptsSchema = z.object({ data: z.record(z.string(), z.string()).default({}) });

type Autoscaler = WithSpec<z.output<typeof autoscalerSpec>>;
type WithSpec<S> = KubeObject & { spec: S };
export type PlannedWorkload = WithSpec<{ replicas?: number; template: { spec: PodSpec } }>;

/** A Rollout and the objects that it names. */
export interface Subject {
  rollout: Rollout;
  workload: PlannedWorkload;
  routing: KubeObject[];
  scripts: ScriptSources;
  /** The TrafficRouting that it takes part in. */
  shared?: TrafficRouting;
  autoscaler?: Autoscaler;
  /** What its RolloutPolicies add to it, in sentences. */
  origins?: string[];
}

/** The Rollout, and its TrafficRouting in the form of one: whatever names Services and routes. */
export function routeOwners({ rollout, shared }: Pick<Subject, 'rollout' | 'shared'>): Rollout[] {
  return shared ? [rollout, asRollout(shared)] : [rollout];
}

export function gracePeriodOf(subject: Subject): number | undefined {
  return routeOwners(subject).flatMap(routingsOf)[0]?.gracePeriodSeconds;
}

function findingsError(findings: Finding[]): Error {
  return new Error(findings.map(describeFinding).join('\n'));
}

function notFoundError({ file, lineOf }: Manifest, what: string, ofKind: Manifest[]): Error {
  const others = ofKind.slice(0, 3).map((other) => {
    const { name, namespace } = identity.safeParse(other.value.metadata).data ?? {};
    const called = name ? `is called ${JSON.stringify(name)}` : 'has no metadata.name';
    return `; the one at ${other.file}:${other.lineOf(['metadata', 'name'])} ${called}${namespace ? ` in namespace ${namespace}` : ''}`;
  });
  const message = `the Rollout names ${what}, which is in none of the files${others.join('')}`;
  return new ManifestError(file, lineOf([]), message);
}

function parsed<T>(manifest: Manifest, schema: z.ZodType<T>): T {
  const { data, findings } = parseManifest(manifest, schema);
  if (!data) throw findingsError(findings);
  return data;
}

/** The ConfigMap is in the controller's namespace, which a plan does not know. */
function scriptsIn(all: Manifest[]): ScriptSources {
  const found = all.findLast(
    ({ value }) => value.kind === CONFIG_MAPS.kind && readPath(value, 'metadata.name') === SCRIPTS_CONFIG_MAP,
  );
  return found ? parsed(found, scriptsSchema).data : {};
}

/** The policies that name one of the Rollout's Services or their canaries, in the version that the simulator serves. */
function servicePoliciesOf(rollout: Rollout, all: Manifest[]): KubeObject[] {
  const { namespace } = rollout.metadata;
  const services = servicesOf(rollout).flatMap((service) => [service, ...canaryNames(rollout, service)]);
  return all.flatMap(({ value }) => {
    const found = POLICY_TYPES.some(({ kind }) => kind === value.kind) && policySchema.safeParse(value).data;
    const type = found && POLICY_TYPES.find((each) => sameKind(each, found));
    if (!found || !type || (namespace && (found.metadata.namespace ?? namespace) !== namespace)) return [];
    const policy = {
      ...found,
      apiVersion: type.apiVersion,
      metadata: { ...found.metadata, namespace: namespace ?? 'default' },
    };
    return servicesNamedBy(policy).some((name) => services.includes(name)) ? policy : [];
  });
}

function autoscalerOf(
  { metadata: { namespace }, spec: { workloadRef } }: Rollout,
  all: Manifest[],
): Autoscaler | undefined {
  const found = all.findLast(
    ({ value }) =>
      value.kind === HORIZONTAL_POD_AUTOSCALERS.kind &&
      (['kind', 'name'] as const).every((key) => readPath(value, `spec.scaleTargetRef.${key}`) === workloadRef[key]) &&
      (!namespace || (readPath(value, 'metadata.namespace') ?? namespace) === namespace),
  );
  return found && parsed(found, objectSchema(autoscalerSpec));
}

function subjectOf(manifest: Manifest, all: Manifest[], policies: PolicyFiles): Subject {
  const { rollout, findings } = checkRollout(manifest, policies);
  if (!rollout) throw findingsError(findings);
  const namespace = rollout.metadata.namespace;
  const inNamespace = <T extends KubeObject>(object: T): T => ({
    ...object,
    metadata: { ...object.metadata, namespace: namespace ?? 'default' },
  });
  const find = <S>({ apiVersion, kind }: Kind, name: string | undefined, spec: z.ZodType<S>): WithSpec<S> => {
    const ofKind = all.filter(({ value }) => {
      const stated = kindSchema.safeParse(value).data;
      // One with no apiVersion is found, so that the error can say what it lacks.
      return stated ? sameKind(stated, { apiVersion, kind }) : value.kind === kind;
    });
    const found = ofKind.findLast(({ value }) => {
      const named = identity.safeParse(value.metadata).data;
      // What names no namespace goes wherever the files are applied.
      return named?.name === name && (!namespace || (named?.namespace ?? namespace) === namespace);
    });
    if (!found)
      throw notFoundError(manifest, `${kind}/${name ?? ''}${namespace ? ` in namespace ${namespace}` : ''}`, ofKind);
    return inNamespace({ ...parsed(found, objectSchema(spec)), apiVersion });
  };
  const { workloadRef } = rollout.spec;
  const scripts = scriptsIn(all);
  const sharedName = sharedRouteName(rollout);
  const shared = sharedName ? find(TRAFFIC_ROUTINGS, sharedName, trafficRoutingSchema.shape.spec) : undefined;
  const owners = routeOwners({ rollout, shared });
  const refusal = (cause: string): Error => new ManifestError(manifest.file, manifest.lineOf([]), cause);
  const errors = shared ? [...specErrors(shared, scripts)] : [];
  if (errors.length > 0) throw refusal(`TrafficRouting/${sharedName ?? ''}: ${describeErrors(errors)}`);
  for (const ref of owners.flatMap(routeRefs).filter((each) => providerFor(each, scripts)?.scripted)) {
    const source = scriptSource(scripts, scriptKey(ref) ?? '', ref.resource);
    if (typeof source !== 'string') throw refusal(`${source.message}, and none of the files has it`);
  }
  for (const ref of owners.flatMap(routingsOf).flatMap(({ customNetworkRefs = [] }) => customNetworkRefs))
    ref.apiVersion = supportedKind(ref)?.apiVersion ?? ref.apiVersion;
  const routing = [
    ...servicePoliciesOf(rollout, all),
    ...owners.flatMap(servicesOf).map((service) => find(SERVICES, service, serviceSpec)),
    ...owners
      .flatMap(routeRefs)
      .map((ref) => find(ref, ref.name, ref.via === 'gateway' ? routeSpec : z.looseObject({}))),
  ];
  // The simulator serves each kind in the one version that Sluice watches.
  const { apiVersion } = workloadTypeOf(workloadRef) ?? workloadRef;
  const workload = find({ ...workloadRef, apiVersion }, workloadRef.name, workloadSpec);
  const autoscaler = autoscalerOf(rollout, all);
  if (autoscaler) workload.spec.replicas = Math.max(workload.spec.replicas ?? 1, autoscaler.spec.minReplicas);
  return {
    rollout: inNamespace({ ...rollout, spec: { ...rollout.spec, workloadRef: { ...workloadRef, apiVersion } } }),
    workload,
    scripts,
    shared,
    autoscaler,
    origins: policies.describe(rollout),
    routing: [...new Map(routing.map((object) => [`${typeKey(object)}/${object.metadata.name}`, object])).values()],
  };
}

export function subjectsOf(manifests: Manifest[]): Subject[] {
  const rollouts = manifests.filter(isMeantAsRollout);
  if (rollouts.length === 0) throw new Error('there is no Rollout in the files');
  const policies = new PolicyFiles();
  const errors = manifests.flatMap((each) => policies.add(each)).filter(({ severity }) => severity === 'error');
  if (errors.length > 0) throw findingsError(errors);
  return rollouts.map((manifest) => subjectOf(manifest, manifests, policies));
}
