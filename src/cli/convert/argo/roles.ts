import { omitWhere } from '../../../core/objects/json.js';
import { writePath } from '../../../core/objects/paths.js';
import type { Conversion } from '../conversion.js';
import type { Draft } from '../draft.js';
import type { Field } from '../field.js';
import { recordAt, type Json } from '../objects.js';

export const ARGO_HASH = 'rollouts-pod-template-hash';

/** The fields that give the pods of each side labels and annotations of their own. */
export interface Roles {
  stable: Field;
  canary: Field;
}

/** Takes out of a selector what only Argo put on pods, or took off them again. */
export function unpin(object: Json, path: string, { stable, canary }: Roles): void {
  const keys = [ARGO_HASH, ...[stable, canary].flatMap((role) => role.get('labels').keys())];
  writePath(
    object,
    path,
    omitWhere(recordAt(object, path), (key) => keys.includes(key)),
  );
}

/** Returns the labels that no longer mark one side. */
export function applyRoles(conversion: Conversion, draft: Draft, roles: Roles): string[] {
  const [stable, canary] = [roles.stable.metadata(), roles.canary.metadata()];
  const isPatched = draft.style === 'canary';
  if (isPatched) draft.settings.patchPodTemplateMetadata = canary;
  else if (canary)
    conversion.warn(
      roles.canary,
      'is left out: only a canary Deployment can have pods that differ. Check what selects or reads these',
    );
  let isShared = false;
  for (const part of ['labels', 'annotations'] as const) {
    for (const [key, value] of Object.entries(stable?.[part] ?? {})) {
      if (draft.workload) writePath(draft.workload, ['spec', 'template', 'metadata', part, key], value);
      isShared ||= !isPatched || canary?.[part]?.[key] === undefined;
    }
  }
  if (stable && !draft.workload) conversion.warn(roles.stable, "is left out: add it to the Deployment's pod template");
  else if (isShared)
    conversion.warn(roles.stable, 'is in the pod template now, so the new pods have it from their start');
  const labels = { ...stable?.labels, ...canary?.labels };
  return Object.keys(labels).filter((key) => !isPatched || canary?.labels?.[key] === undefined);
}
