import * as z from 'zod';
import { ABORTED, DEPLOYMENT_STRATEGY, IN_PROGRESS, ORIGINAL, STABLE_REVISION } from '../api/keys.js';
import type { WorkloadObject, WorkloadType } from '../api/workload-kinds.js';
import { omit, parseJson } from '../objects/json.js';
import { DEPLOYMENTS } from '../objects/kinds.js';
import type { KubeObject } from '../objects/object.js';
import { readPath, writePath } from '../objects/paths.js';
import { edit, type Write } from '../objects/write.js';
import { fieldOwnerSchema, handedBack } from '../undo/field-owners.js';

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

/** The Rollout whose hold, or what is left of it, the workload bears. */
export function holdOwner(workload: KubeObject): string | undefined {
  return markedBy(workload) ?? originalsOf(workload)?.rollout;
}

/** A field of the spec as the user wrote it, whether or not this Rollout's hold has taken it over. */
export function authoredField(workload: WorkloadObject, rollout: string, path: string): unknown {
  const originals = heldBy(workload) ? originalsOf(workload) : undefined;
  const saved = originals?.rollout === rollout && path in originals.values;
  return saved ? (originals.values[path] ?? undefined) : readPath(workload.spec, path);
}

/** The next write that undoes this Rollout's hold. It takes two, because the first makes us the fields' owner. */
export function undoHold(
  { type, heldFields }: { type: WorkloadType; heldFields: Record<string, unknown> },
  workload: WorkloadObject,
  rollout: string,
): Write | undefined {
  const stored = originalsOf(workload);
  const originals = stored?.rollout === rollout ? stored : undefined;
  const marked = markedBy(workload) === rollout;
  if (!marked && !originals) return undefined;
  return edit(type, workload, (draft) => {
    if (marked) {
      liftHold(draft, originals?.values ?? Object.fromEntries(Object.keys(heldFields).map((path) => [path, null])));
      return;
    }
    const annotations = omit(draft.metadata.annotations, ORIGINAL);
    draft.metadata.annotations = Object.keys(annotations).length > 0 ? annotations : undefined;
    const claims = Object.entries(originals?.owners ?? {}).flatMap(([field, owners]) =>
      owners.map((owner) => ({ ...owner, path: ['spec', field] })),
    );
    draft.metadata.managedFields = handedBack(workload, claims);
  });
}
