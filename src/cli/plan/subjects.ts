import * as z from 'zod';
import { routingsOf, type Rollout } from '../../core/api/rollout.js';
import { intOrString } from '../../core/api/spec.js';
import { workloadTypeOf } from '../../core/api/workload-kinds.js';
import { SERVICES, type PodSpec } from '../../core/objects/kinds.js';
import { sameKind, typeKey, type Kind, type KubeObject } from '../../core/objects/object.js';
import { providerFor, supportedKind } from '../../core/traffic/registry.js';
import { routeRefs } from '../../core/traffic/route-refs.js';
import { sharedRouteName } from '../../core/traffic/shared-route.js';
import { ManifestError, type Manifest } from '../common/manifests/manifests.js';
import { checkRollout, isMeantAsRollout, objectSchema } from '../lint/check-rollout.js';
import { describeFinding, parseManifest, type Finding } from '../lint/findings.js';

const MAX_REPLICAS = 5000;

const labels = z.record(z.string(), z.string()).optional();
const count = z.int().min(0).optional();
const kindSchema = z.object({ apiVersion: z.string(), kind: z.string() });
const identity = z.object({ name: z.string(), namespace: z.string().optional() });
const preStop = z.object({
  sleep: z.object({ seconds: z.int() }).optional(),
  exec: z.object({ command: z.array(z.string()) }).optional(),
});
const container = z.looseObject({ name: z.string(), lifecycle: z.object({ preStop: preStop.optional() }).optional() });
const conditions = z.array(z.looseObject({ name: z.string(), value: z.string() })).optional();
const rollingUpdate = z.object({ maxSurge: intOrString, maxUnavailable: intOrString }).partial().optional();

const workloadSpec = z.looseObject({
  replicas: z.int().min(1).max(MAX_REPLICAS, `a plan simulates at most ${MAX_REPLICAS} pods`).optional(),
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

type WithSpec<S> = KubeObject & { spec: S };
export type PlannedWorkload = WithSpec<{ replicas?: number; template: { spec: PodSpec } }>;

/** A Rollout and the objects that it names. */
export interface Subject {
  rollout: Rollout;
  workload: PlannedWorkload;
  routing: KubeObject[];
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

function subjectOf(manifest: Manifest, all: Manifest[]): Subject {
  const { rollout, findings } = checkRollout(manifest);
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
    const parsed = parseManifest(found, objectSchema(spec));
    if (!parsed.data) throw findingsError(parsed.findings);
    return inNamespace({ ...parsed.data, apiVersion });
  };
  const { workloadRef } = rollout.spec;
  const refs = routeRefs(rollout);
  const scripted = refs.find((ref) => providerFor(ref, {})?.scripted);
  if (scripted || sharedRouteName(rollout)) {
    const cause = scripted
      ? `${scripted.kind}/${scripted.name} needs a Lua script`
      : 'the Rollout takes part in a TrafficRouting';
    throw new ManifestError(manifest.file, manifest.lineOf([]), `${cause}, which a plan cannot simulate`);
  }
  for (const ref of routingsOf(rollout).flatMap(({ customNetworkRefs = [] }) => customNetworkRefs))
    ref.apiVersion = supportedKind(ref)?.apiVersion ?? ref.apiVersion;
  const routing = [
    ...routingsOf(rollout).map(({ service }) => find(SERVICES, service, serviceSpec)),
    ...routeRefs(rollout).map((ref) => find(ref, ref.name, ref.via === 'gateway' ? routeSpec : z.looseObject({}))),
  ];
  // The simulator serves each kind in the one version that Sluice watches.
  const { apiVersion } = workloadTypeOf(workloadRef) ?? workloadRef;
  return {
    rollout: inNamespace({ ...rollout, spec: { ...rollout.spec, workloadRef: { ...workloadRef, apiVersion } } }),
    workload: find({ ...workloadRef, apiVersion }, workloadRef.name, workloadSpec),
    routing: [...new Map(routing.map((object) => [`${typeKey(object)}/${object.metadata.name}`, object])).values()],
  };
}

export function subjectsOf(manifests: Manifest[]): Subject[] {
  const rollouts = manifests.filter(isMeantAsRollout);
  if (rollouts.length === 0) throw new Error('there is no Rollout in the files');
  return rollouts.map((manifest) => subjectOf(manifest, manifests));
}
