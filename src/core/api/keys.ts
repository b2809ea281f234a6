import { omit } from '../objects/json.js';
import type { Labels } from '../objects/object.js';

// Labels, annotations and the finalizer. Clusters store these, so none may be renamed.

export const FINALIZER = 'rollouts.kruise.io/rollout';

// On a Rollout.
export const APPROVE = 'sluice.dev/approve';
export const PROMOTE = 'sluice.dev/promote';
export const ABORT = 'sluice.dev/abort';
export const OVERRIDE = 'sluice.dev/override';
export const CHECK = 'sluice.dev/check';
export const DETACHED = 'sluice.dev/detached';
export const CHECKPOINT = 'sluice.dev/checkpoint';
export const SHARED_ROUTE = 'rollouts.kruise.io/trafficrouting';
export const STEPS_HASH = 'rollouts.kruise.io/hash';
export const ROLLBACK_IN_BATCH = 'rollouts.kruise.io/rollback-in-batch';

// A label on a Rollout.
export const ROLLOUT_GROUP = 'sluice.dev/group';

// On a Rollout or a workload, written by admission alone.
export const REQUESTED_BY = 'sluice.dev/requested-by';

// On a workload.
export const WORKLOAD_TYPE = 'rollouts.kruise.io/workload-type';
export const IN_PROGRESS = 'rollouts.kruise.io/in-progressing';
export const ROLLOUT_ID = 'rollouts.kruise.io/rollout-id';
export const BYPASS = 'sluice.dev/bypass';
export const ABORTED = 'sluice.dev/aborted';
export const ORIGINAL = 'sluice.dev/original';
export const STABLE_REVISION = 'rollouts.kruise.io/stable-revision';
export const DEPLOYMENT_STRATEGY = 'rollouts.kruise.io/deployment-strategy';
// A label for each policy in force, followed by its name. By these, the API server knows approvers with no replica up.
export const POLICY_PREFIX = 'policy.sluice.dev/';

// On a pod, with ROLLOUT_ID.
export const BATCH_ID = 'rollouts.kruise.io/rollout-batch-id';
export const NO_NEED_UPDATE = 'rollouts.kruise.io/no-need-update';

// On a pod, written by OpenKruise.
export const IN_PLACE_UPDATE = 'apps.kruise.io/inplace-update-state';

// On a pod that someone wants to evict.
export const EVICTION_REQUESTED = 'sluice.dev/eviction-requested';
export const EVICTION_ANSWER = 'sluice.dev/eviction-answer';

// On what Sluice creates.
export const OWNER = 'sluice.dev/rollout';
export const ORIGIN = 'sluice.dev/origin';
export const CANARY = 'sluice.dev/canary';
export const CANARY_OF = 'rollouts.kruise.io/canary-deployment';

// On a Service or route that Sluice has changed, followed by the Rollout's name.
export const UNDO_PREFIX = 'undo.sluice.dev/';
// A label on the same objects, since a webhook cannot select by annotation.
export const PATCHED = 'sluice.dev/patched';

export const POD_TEMPLATE_HASH = 'pod-template-hash';
export const CONTROLLER_REVISION_HASH = 'controller-revision-hash';

/** Whether Sluice gives this label or annotation a meaning, so that a Rollout's author or a script may not set it. */
export function isReservedKey(key: string): boolean {
  const domain = `.${key.slice(0, key.indexOf('/') + 1)}`;
  return key === POD_TEMPLATE_HASH || domain.endsWith('.sluice.dev/') || domain.endsWith('.rollouts.kruise.io/');
}

export function withoutPin(selector: Labels | undefined): Labels {
  return omit(selector, POD_TEMPLATE_HASH, CONTROLLER_REVISION_HASH);
}
