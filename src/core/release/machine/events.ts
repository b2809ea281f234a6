import { releaseOf } from '../../api/position.js';
import { stepsOf, subStatusOf, type Rollout } from '../../api/rollout.js';

/** What a stage says when a part of its work is done. */
export type StageEvent =
  | 'Cleared'
  | 'Initialized'
  | 'BeforeStepHooksPassed'
  | 'ServicesReady'
  | 'PodsReady'
  | 'TrafficRouted'
  | 'ChecksPassed'
  | 'Approved'
  | 'PauseOver'
  | 'StepPassedAlone'
  | 'AllPassedAlone'
  | 'StepPassed'
  | 'StepsPassed'
  | 'StepsSkipped'
  | 'ResumingWorkload'
  | 'SupersededCleanedUp'
  | 'ExitDone';

/** Something that happens once, as opposed to a fact, which is still true in the next decision. */
export type ReleaseEvent = { kind: 'event' } & (
  | { name: StageEvent | 'ApprovedInStatus' }
  | { name: 'Jump'; step: number }
  | { name: 'AbortDue'; cause: string; member?: string }
);

/** The last task of a state. */
export function raise(name: StageEvent): () => { outcome: ReleaseEvent } {
  return () => ({ outcome: { kind: 'event', name } });
}

/** The `nextStepIndex` that status shows at `step`. */
export function nextStep(rollout: Rollout, step: number): number {
  return step < stepsOf(rollout).length ? step + 1 : -1;
}

/** Clients jump and approve by writing to the public sub-status, so a request is a difference from what we put there. */
export function requestInStatus(rollout: Rollout): ReleaseEvent | undefined {
  const [release, written] = [releaseOf(rollout), subStatusOf(rollout)];
  if (release.stage !== 'Stepping' || !written) return undefined;
  // Beside a garbled step, what we ourselves wrote would pass for a jump.
  if (!stepsOf(rollout)[release.step - 1] && written.currentStepIndex !== release.step) return undefined;
  const step = written.nextStepIndex;
  if (step !== nextStep(rollout, release.step) && step >= 1 && step <= stepsOf(rollout).length)
    return { kind: 'event', name: 'Jump', step };
  const approved = release.state === 'StepPaused' && written.currentStepState === 'StepReady';
  return approved ? { kind: 'event', name: 'ApprovedInStatus' } : undefined;
}
