import * as z from 'zod';
import { ABORTED, DEPLOYMENT_STRATEGY, IN_PROGRESS, ORIGINAL, STABLE_REVISION } from '../api/keys.js';
import type { WorkloadObject } from '../api/workload-kinds.js';
import { omit, parseJson } from '../objects/json.js';
import { DEPLOYMENTS } from '../objects/kinds.js';
import type { KubeObject } from '../objects/object.js';
import { writePath } from '../objects/paths.js';
import { fieldOwnerSchema } from '../undo/field-owners.js';

const marker = z.object({ rolloutName: z.string() });

const originalsSchema = z.object({
  version: z.literal(1),
  rollout: z.string(),
  /** By dotted path in the spec; null where the user set none. */
  values: z.record(z.string().regex(/^(?!.*__proto__)[\w.]+$/), z.unknown()),
  /** By top-level field of the spec. */
  owners: z.record(z.string(), z.array(fieldOwnerSchema)),
});

/** What the user wrote in the fields that a hold takes over. It is kept on the workload, where it outlives the Rollout. */
export type Originals = z.output<typeof originalsSchema>;

export function originalsOf(workload: KubeObject): Originals | undefined {
  const text = workload.metadata.annotations?.[ORIGINAL];
  return text === undefined ? undefined : originalsSchema.safeParse(parseJson(text)).data;
}

/** The Rollout named in the workload's in-progress annotation. */
export function markedBy(workload: KubeObject): string | undefined {
  const text = workload.metadata.annotations?.[IN_PROGRESS];
  return text === undefined ? undefined : marker.safeParse(parseJson(text)).data?.rolloutName;
}

export function heldBy(workload: WorkloadObject): string | undefined {
  return workload.kind !== DEPLOYMENTS.kind || workload.spec.paused ? markedBy(workload) : undefined;
}

/** Takes the hold off a draft in one go: a Deployment that is unpaused while still under our Recreate loses every old pod. */
export function liftHold({ kind, metadata, spec }: WorkloadObject, values: Originals['values']): void {
  metadata.annotations = omit(metadata.annotations, IN_PROGRESS, ABORTED, DEPLOYMENT_STRATEGY);
  metadata.labels &&= omit(metadata.labels, STABLE_REVISION);
  if (kind === DEPLOYMENTS.kind) delete spec.paused;
  for (const [path, value] of Object.entries(values)) writePath(spec, path, value ?? undefined);
}
