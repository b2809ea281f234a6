import * as z from 'zod';
import { ABORTED, BYPASS, DEPLOYMENT_STRATEGY, IN_PROGRESS, ORIGINAL, STABLE_REVISION } from '../api/keys.js';
import {
  ADVANCED_DAEMON_SETS,
  ADVANCED_STATEFUL_SETS,
  CLONE_SETS,
  DAEMON_SETS,
  STATEFUL_SETS,
  type WorkloadObject,
  type WorkloadType,
} from '../api/workload-kinds.js';
import { parseJson, sameJson } from '../objects/json.js';
import { DEPLOYMENTS } from '../objects/kinds.js';
import { sameKind, type KubeObject } from '../objects/object.js';
import { readPath } from '../objects/paths.js';
import type { Write } from '../objects/write.js';
import { undoRecords } from '../undo/annotations.js';
import { ReversiblePatch } from '../undo/reversible-patch.js';
import type { Field } from '../undo/undo-record.js';

/** By dotted path in the spec. */
export type SpecValues = Record<string, unknown>;

interface HeldFields {
  types: WorkloadType[];
  paths: string[];
  /** For fields that only some styles hold: how to tell that they are held when the record is lost. */
  heldIf?: (workload: WorkloadObject) => boolean;
}

/** One below the largest number, which users write themselves. */
const KEEP_ALL = 2 ** 31 - 2;

/** All that a hold of any style takes over. A record restores nothing else. */
export const HELD_FIELDS: HeldFields[] = [
  {
    types: [DEPLOYMENTS],
    paths: ['strategy'],
    heldIf: ({ metadata, spec }) =>
      metadata.annotations?.[DEPLOYMENT_STRATEGY] !== undefined && readPath(spec, 'strategy.type') === 'Recreate',
  },
  {
    types: [DEPLOYMENTS],
    paths: ['revisionHistoryLimit'],
    heldIf: ({ spec }) => spec.revisionHistoryLimit === KEEP_ALL,
  },
  {
    types: [STATEFUL_SETS, ADVANCED_STATEFUL_SETS, ADVANCED_DAEMON_SETS],
    paths: ['updateStrategy.rollingUpdate.partition'],
  },
  { types: [DAEMON_SETS], paths: ['updateStrategy.type'] },
  { types: [CLONE_SETS], paths: ['updateStrategy.partition'] },
  {
    types: [CLONE_SETS],
    paths: [
      'updateStrategy.maxSurge',
      'updateStrategy.maxUnavailable',
      'updateStrategy.type',
      'minReadySeconds',
      'progressDeadlineSeconds',
    ],
    heldIf: ({ spec }) => spec.minReadySeconds === 2 ** 31 - 2,
  },
];

const marker = z.object({ rolloutName: z.string() });

/** The Rollout named in the workload's in-progress annotation. */
export function markedBy(workload: KubeObject): string | undefined {
  const text = workload.metadata.annotations?.[IN_PROGRESS];
  return text === undefined ? undefined : marker.safeParse(parseJson(text)).data?.rolloutName;
}

export function isBypassed(workload: KubeObject): boolean {
  return workload.metadata.annotations?.[BYPASS] === 'true';
}

export function heldBy(workload: WorkloadObject): string | undefined {
  return !sameKind(workload, DEPLOYMENTS) || workload.spec.paused ? markedBy(workload) : undefined;
}

function recordedBy(workload: KubeObject): string | undefined {
  return undoRecords(workload).get(ORIGINAL)?.rollout;
}

/** The Rollout whose hold, or what is left of it, the workload bears. */
export function holdOwner(workload: KubeObject): string | undefined {
  return markedBy(workload) ?? recordedBy(workload);
}

export function specFields(values: SpecValues): Field[] {
  return Object.entries(values).map(([path, value]) => ({ path: ['spec', ...path.split('.')], value }));
}

function heldFieldsOf(workload: KubeObject): HeldFields[] {
  return HELD_FIELDS.filter(({ types }) => types.some((type) => sameKind(type, workload)));
}

/** With no history, Kubernetes would delete a Deployment's stable ReplicaSet as soon as a step or an autoscaler empties it. */
export function fieldsToHold(
  { type, heldFields }: { type: WorkloadType; heldFields: SpecValues },
  historyLimit: unknown,
): SpecValues {
  return type === DEPLOYMENTS && historyLimit === 0 ? { ...heldFields, revisionHistoryLimit: KEEP_ALL } : heldFields;
}

export function holdPatch(type: WorkloadType, workload: WorkloadObject, rollout: string): ReversiblePatch {
  const paths = heldFieldsOf(workload).flatMap((held) => held.paths.map((path) => ['spec', ...path.split('.')]));
  return new ReversiblePatch(type, workload, { key: ORIGINAL, rollout, paths });
}

/**
 * The user's value of each field that the workload's hold has taken over. A value that the record has lost is
 * undefined, which leaves the field to the API server's default: our own value must never pass for the user's.
 */
export function originalsOf(workload: WorkloadObject): SpecValues {
  const recorded = undoRecords(workload).get(ORIGINAL)?.details.originals ?? [];
  const values: SpecValues = {};
  for (const { paths, heldIf } of heldFieldsOf(workload)) {
    for (const path of paths) {
      const original = recorded.find((field) => field.path.slice(1).join('.') === path);
      if (original ?? heldIf?.(workload) ?? true) values[path] = original?.value;
    }
  }
  return values;
}

/** A field of the spec as the user wrote it, whether or not this Rollout's hold has taken it over. */
export function authoredField(workload: WorkloadObject, rollout: string, path: string): unknown {
  const originals = heldBy(workload) === rollout ? originalsOf(workload) : {};
  return path in originals ? originals[path] : readPath(workload.spec, path);
}

/** These must be written together: a Deployment that is resumed while still under our Recreate loses every old pod. */
export function unheldFields(workload: WorkloadObject, originals: SpecValues): Field[] {
  const ours = [
    ...[IN_PROGRESS, ABORTED, DEPLOYMENT_STRATEGY].map((key) => ['metadata', 'annotations', key]),
    ['metadata', 'labels', STABLE_REVISION],
    ...(sameKind(workload, DEPLOYMENTS) ? [['spec', 'paused']] : []),
  ];
  return [...ours.map((path) => ({ path, value: undefined })), ...specFields(originals)];
}

/** The next write that undoes this Rollout's hold, whichever style it was made for. */
export function undoHold(
  { type, heldFields }: { type: WorkloadType; heldFields: SpecValues },
  workload: WorkloadObject,
  rollout: string,
): Write | undefined {
  const patch = holdPatch(type, workload, rollout);
  // Under a bypass, the webhook does not see the mark being removed, and the held fields are then still ours.
  const unmarked = holdOwner(workload) === rollout && Boolean(patch.details?.originals?.length);
  if (markedBy(workload) !== rollout && !unmarked) return recordedBy(workload) === rollout ? patch.undo([]) : undefined;
  // With no record, a field that has the value which this style writes is taken to be ours.
  const unrecorded = Object.entries(patch.details ? {} : heldFields)
    .filter(([path, held]) => sameJson(readPath(workload.spec, path), held))
    .map(([path]) => [path, undefined] as const);
  return patch.undo(unheldFields(workload, { ...Object.fromEntries(unrecorded), ...originalsOf(workload) }));
}
