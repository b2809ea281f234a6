import { ABORT } from '../../api/keys.js';
import { releaseOf } from '../../api/position.js';
import { exitOf, expectedTemplate, running, type TemplateHash } from '../../api/release.js';
import { isDetached, type Rollout } from '../../api/rollout.js';
import type { WorkloadObject } from '../../api/workload-kinds.js';
import { heldBy, isBypassed } from '../../workloads/hold-record.js';
import { templateRevision } from '../../workloads/template.js';

// Members never write to each other. Each reads the others' status, so a crash loses nothing that they rely on.

export const MAX_MEMBERS = 50;
export const GROUP_WAIT = 'Group';

/** Another Rollout of the same group. */
export interface Member {
  rollout: Rollout;
  /** Unset if it is gone or cannot be read. */
  workload: WorkloadObject | undefined;
}

/** Whether it holds its workload, and is not letting go of it. With no workload to look at, its status must do. */
export function isHolding({ rollout, workload }: Member): boolean {
  const { metadata, spec, status } = rollout;
  if (spec.disabled || metadata.deletionTimestamp || isDetached(rollout)) return false;
  return workload ? heldBy(workload) === metadata.name && !isBypassed(workload) : status?.position !== undefined;
}

export function hasAbortAnnotation({ rollout }: Member): boolean {
  return rollout.metadata.annotations?.[ABORT] !== undefined;
}

/** The template that it holds, if a release of that is still to begin. A retry is a new release too. */
export function nextRevisionOf(member: Member): TemplateHash | undefined {
  if (!member.workload || !isHolding(member)) return undefined;
  const release = running(releaseOf(member.rollout));
  const revision = templateRevision(member.workload.spec.template);
  if (!release || revision !== expectedTemplate(release)) return revision;
  const exit = exitOf(release) ?? 'Success';
  return exit === 'Success' || exit === 'Rollback' || hasAbortAnnotation(member) ? undefined : revision;
}
