import { ABORT, FINALIZER } from '../../core/api/keys.js';
import { releaseOf } from '../../core/api/position.js';
import { running, stepPositionOf } from '../../core/api/release.js';
import { groupNameOf, isDetached, stepsOf, subStatusOf, type Rollout } from '../../core/api/rollout.js';
import type { ExitReason, WaitingFor } from '../../core/api/status.js';
import { styleOf, type Style } from '../../core/api/workload-kinds.js';
import { stalledReason } from '../../core/effects/conditions.js';
import { resourceId } from '../../core/objects/object.js';
import type { Tone } from '../common/terminal.js';

/** What the Rollout alone says. */
export interface Summary {
  namespace: string;
  name: string;
  group?: string;
  workload: string;
  style: Style;
  state: string;
  message: string;
  /** The revision in release, by the name that commands take. */
  revision?: string;
  /** Those of that revision. */
  images?: string[];
  step?: number;
  /** Unset if its steps are in a policy that has not been read. */
  stepCount?: number;
  canaryWeight?: number;
  waitingFor?: WaitingFor;
  /** What its deletion waits for, if it is being deleted. */
  deletion?: string;
}

const TONES: Record<string, Tone> = {
  Healthy: 'good',
  AwaitingApproval: 'attention',
  AwaitingWindow: 'attention',
  Frozen: 'attention',
  Paused: 'attention',
  Aborting: 'bad',
  Aborted: 'bad',
  Stalled: 'bad',
  Detached: 'idle',
  Disabled: 'idle',
  Unseen: 'idle',
};
const EXIT_STATES: Partial<Record<ExitReason, string>> = {
  Success: 'Promoting',
  Rollback: 'RollingBack',
  Abort: 'Aborting',
};
const WAIT_STATES: Partial<Record<string, string>> = {
  Approval: 'AwaitingApproval',
  Window: 'AwaitingWindow',
  Freeze: 'Frozen',
  Group: 'AwaitingGroup',
};

export function toneOf(state: string): Tone {
  return TONES[state] ?? 'busy';
}

function stateOf(rollout: Rollout): string {
  const { phase = 'Unseen', conditions, waitingFor } = rollout.status ?? {};
  if (isDetached(rollout)) return 'Detached';
  if (rollout.metadata.deletionTimestamp && phase !== 'Terminating') return 'Terminating';
  if (phase === 'Degraded') return 'Aborted';
  if (stalledReason(conditions) !== undefined) return 'Stalled';
  if (waitingFor?.reason === 'Paused' || (phase === 'Healthy' && rollout.spec.strategy.paused)) return 'Paused';
  if (phase !== 'Progressing') return phase;
  const release = releaseOf(rollout);
  if (release.stage === 'Clearing') return 'Restarting';
  if (release.stage === 'Exiting') return EXIT_STATES[release.reason] ?? 'Finalising';
  return WAIT_STATES[waitingFor?.reason ?? ''] ?? phase;
}

function deletionOf({
  metadata: { deletionTimestamp, finalizers = [], generation },
  status,
}: Rollout): string | undefined {
  if (!deletionTimestamp) return undefined;
  if (!finalizers.includes(FINALIZER))
    return `Its deletion waits for finalizers that are not Sluice's: ${finalizers.join(', ')}`;
  if (status?.observedGeneration !== generation)
    return 'Its deletion waits for the controller, which has not seen it yet';
  const resource = status?.waitingFor?.resource;
  return `Its deletion waits until Sluice has undone its changes${resource ? `, and is now held up by ${resource}` : ''}`;
}

export function revisionInRelease(rollout: Rollout): string | undefined {
  const release = releaseOf(rollout);
  if (release.stage === 'Idle') return undefined;
  // In a rollback the sub-status names the revision returned to.
  return release.stage === 'Exiting' && release.revertedTo ? release.revision : subStatusOf(rollout)?.canaryRevision;
}

/** Whether the annotation names the running release. The controller may not have acted on it yet. */
export function hasAbortAnnotation(rollout: Rollout): boolean {
  const named = rollout.metadata.annotations?.[ABORT];
  return named !== undefined && [revisionInRelease(rollout), running(releaseOf(rollout))?.revision].includes(named);
}

function stepCountOf(rollout: Rollout): number | undefined {
  const { length } = stepsOf(rollout);
  const unread = rollout.inForce ? rollout.inForce.unreadable : rollout.status?.policies;
  return length === 0 && unread ? undefined : length;
}

export function summaryOf(rollout: Rollout): Summary {
  const { metadata, spec, status } = rollout;
  const release = running(releaseOf(rollout));
  return {
    namespace: metadata.namespace ?? '',
    name: metadata.name,
    group: groupNameOf(rollout),
    workload: resourceId(spec.workloadRef, spec.workloadRef.name),
    style: styleOf(rollout),
    state: stateOf(rollout),
    // The controller's message names the annotation, for those who have only kubectl.
    message: status?.message?.replace(/(?<=approval): annotate \S+$/, '') ?? 'No controller has seen it yet',
    revision: revisionInRelease(rollout),
    images: release?.images,
    step: release && stepPositionOf(release).step,
    stepCount: stepCountOf(rollout),
    canaryWeight: status?.canaryWeight,
    waitingFor: status?.waitingFor,
    deletion: deletionOf(rollout),
  };
}
