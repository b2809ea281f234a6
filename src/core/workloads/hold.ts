import { ABORTED, BYPASS, IN_PROGRESS, ORIGINAL, STABLE_REVISION, WORKLOAD_TYPE } from '../api/keys.js';
import { isDetached, type Rollout } from '../api/rollout.js';
import { isObserved, replicasOf, type WorkloadObject } from '../api/workload-kinds.js';
import { copy, omit, sameJson } from '../objects/json.js';
import { DEPLOYMENTS } from '../objects/kinds.js';
import type { KubeObject, Labels } from '../objects/object.js';
import { readPath, writePath } from '../objects/paths.js';
import { edit, type Write } from '../objects/write.js';
import { mergeOwners, otherOwners } from '../undo/field-owners.js';
import { heldBy, liftHold, originalsOf, type Originals } from './originals.js';
import { workloadStyleOf } from './registry.js';
import { templateRevision } from './template.js';
import type { WorkloadStyle } from './workload.js';

export function isBypassed(workload: KubeObject): boolean {
  return workload.metadata.annotations?.[BYPASS] === 'true';
}

function changesTemplate(before: WorkloadObject, after: WorkloadObject): boolean {
  return templateRevision(before.spec.template) !== templateRevision(after.spec.template);
}

function startsRelease(before: WorkloadObject, after: WorkloadObject): boolean {
  const { replicas = replicasOf(before), updatedReplicas = 0 } = before.status ?? {};
  // A Deployment that its user has paused ships nothing, so its release starts when they resume it.
  if (after.spec.paused || after.spec.replicas === 0 || !before.status || replicas === 0) return false;
  return (
    changesTemplate(before, after) ||
    (before.spec.paused === true && (updatedReplicas < replicas || !isObserved(before)))
  );
}

function mustHold(before: WorkloadObject, after: WorkloadObject, rollout: Rollout): boolean {
  if (isBypassed(after) || after.metadata.deletionTimestamp) return false;
  // A hold outlasts the Rollout's leave-taking: the Service may still be pinned to the old pods.
  if (heldBy(before) === rollout.metadata.name) return !(rollout.spec.disabled && rollout.status?.phase === 'Disabled');
  const leaving = rollout.spec.disabled || rollout.metadata.deletionTimestamp !== undefined;
  return !leaving && !isDetached(rollout) && startsRelease(before, after);
}

/** What the user means the held fields to be: what they had at the hold, or have written since. */
function originalsAfter(
  before: WorkloadObject,
  after: WorkloadObject,
  style: WorkloadStyle,
  rollout: string,
): Originals {
  const earlier = originalsOf(before);
  const originals: Originals = { version: 1, rollout, values: {}, owners: {} };
  for (const [path, held] of Object.entries(style.heldFields)) {
    const [written, saved] = [readPath(after.spec, path), earlier?.values[path]];
    const ours =
      heldBy(before) !== undefined && (sameJson(written, readPath(before.spec, path)) || sameJson(written, held));
    originals.values[path] = (ours ? saved : (style.asMeant?.(written, saved) ?? written)) ?? null;
    const [field = ''] = path.split('.');
    originals.owners[field] = mergeOwners(earlier?.owners[field] ?? [], otherOwners(after, ['spec', field]));
  }
  return originals;
}

function kept(record: Labels | undefined, key: string): Labels {
  return record?.[key] === undefined ? {} : { [key]: record[key] };
}

function withHold(
  before: WorkloadObject,
  after: WorkloadObject,
  style: WorkloadStyle,
  rolloutName: string,
): WorkloadObject {
  const held = copy(after);
  const { metadata, spec } = held;
  const originals = originalsAfter(before, after, style, rolloutName);
  // A new template goes back to the full hold: the step in force was meant for the last one.
  const anew = heldBy(before) === undefined || changesTemplate(before, after);
  for (const [path, value] of Object.entries(style.heldFields))
    writePath(spec, path, copy(anew ? value : readPath(before.spec, path)));
  if (held.kind === DEPLOYMENTS.kind) spec.paused = true;
  metadata.labels = {
    ...omit(metadata.labels, STABLE_REVISION),
    ...kept(before.metadata.labels, STABLE_REVISION),
    [WORKLOAD_TYPE]: held.kind.toLowerCase(),
  };
  metadata.annotations = {
    ...kept(before.metadata.annotations, ABORTED),
    ...metadata.annotations,
    ...style.annotations?.(originals.values),
    ...(Object.keys(style.heldFields).length > 0 && { [ORIGINAL]: JSON.stringify(originals) }),
    [IN_PROGRESS]: JSON.stringify({ rolloutName }),
  };
  return held;
}

/** For a user who takes a hold off by hand: the held fields that they did not touch go back too. */
function withoutHold(before: WorkloadObject, after: WorkloadObject): WorkloadObject {
  const lifted = copy(after);
  const values = Object.entries(originalsOf(before)?.values ?? {});
  // A client-side apply can add rollingUpdate to our Recreate, which leaves the type ours.
  const untouched = (path: string): boolean =>
    sameJson(readPath(before.spec, path), readPath(after.spec, path)) ||
    readPath(after.spec, `${path}.type`) === 'Recreate';
  liftHold(lifted, Object.fromEntries(values.filter(([path]) => untouched(path))));
  lifted.metadata.annotations = omit(lifted.metadata.annotations, ORIGINAL);
  return lifted;
}

/** The update as it must be admitted, or nothing if it may pass as it is. */
export function hold(
  before: WorkloadObject,
  after: WorkloadObject,
  rollout: Rollout | undefined,
): WorkloadObject | undefined {
  const style = rollout && workloadStyleOf(rollout);
  const holdable = style?.holdable?.(after) ?? true;
  if (rollout && style && holdable && mustHold(before, after, rollout))
    return withHold(before, after, style, rollout.metadata.name);
  return heldBy(before) !== undefined && (heldBy(after) === undefined || !holdable)
    ? withoutHold(before, after)
    : undefined;
}

/**
 * The write that turns a hold made for another style into this one's, if that is what the workload has. One apply can
 * change both the template and the style, and the webhook may see the template first. Nothing ships in between.
 */
export function holdAgain(style: WorkloadStyle, workload: WorkloadObject, rollout: string): Write | undefined {
  const { values = {}, owners = {} } = originalsOf(workload) ?? {};
  if (sameJson(Object.keys(values).sort(), Object.keys(style.heldFields).sort())) return undefined;
  const lifted = copy(workload);
  liftHold(lifted, values);
  const held = withHold(lifted, lifted, style, rollout);
  const originals = {
    version: 1,
    rollout,
    values: {},
    owners,
    ...(Object.keys(style.heldFields).length > 0 && originalsOf(held)),
  };
  return edit(style.type, workload, (draft) => {
    draft.spec = held.spec;
    draft.metadata.annotations = {
      ...draft.metadata.annotations,
      ...held.metadata.annotations,
      [ORIGINAL]: JSON.stringify(originals),
    };
  });
}
