import { ABORT, APPROVE, OVERRIDE, PROMOTE } from '../../core/api/keys.js';
import { releaseOf } from '../../core/api/position.js';
import { exitOf, running, stepPositionOf, type Release, type StepPosition } from '../../core/api/release.js';
import { isDetached, stepsOf, type Rollout } from '../../core/api/rollout.js';
import { resourceId } from '../../core/objects/object.js';
import { hasApprovers } from '../../core/policy/approvers.js';
import { policiesOf } from '../../core/policy/in-force.js';
import { ENDINGS } from '../../core/release/endings.js';
import { hasAbortAnnotation, revisionInRelease, summaryOf } from '../inspection/summary.js';

export type GroupVerb = 'approve' | 'promote' | 'override' | 'abort' | 'retry';
export type Request = { verb: GroupVerb | 'pause' | 'resume' } | { verb: 'jump'; step: number };

/** A merge patch of the Rollout. */
export interface Change {
  metadata?: { annotations: Record<string, string | null> };
  spec?: object;
  status?: object;
}

export type Answer = { kind: 'refused'; reason: string } | { kind: 'accepted'; change?: Change; message: string };

interface Target {
  rollout: Rollout;
  release: Release;
  position: StepPosition;
  /** By the name that commands take. */
  revision: string;
}

function refused(reason: string): Answer {
  return { kind: 'refused', reason };
}

function annotated(key: string, value: string | null, message: string): Answer {
  return { kind: 'accepted', change: { metadata: { annotations: { [key]: value } } }, message };
}

function onceResumed({ rollout }: Target): string {
  return rollout.spec.strategy.paused ? ' The Rollout is paused, so nothing moves until you resume it.' : '';
}

function pastItsSteps(target: Target): Answer | undefined {
  const exit = exitOf(target.release);
  if (hasAbortAnnotation(target.rollout) || exit === 'Abort')
    return refused(`revision ${target.revision} is aborted; retry it first`);
  return exit && refused(`revision ${target.revision} is being finalised, because ${ENDINGS[exit].cause}`);
}

function approve(target: Target): Answer {
  const { rollout, position, revision } = target;
  if (position.state !== 'StepPaused') {
    const where = position.state === 'StepReady' ? 'is past' : 'has not reached';
    return refused(`step ${position.step} ${where} its pause (${summaryOf(rollout).message})`);
  }
  const message = `Approved step ${position.step} of ${stepsOf(rollout).length} of revision ${revision}.`;
  return annotated(APPROVE, `${revision}/${position.step}`, message + onceResumed(target));
}

function promote(target: Target): Answer {
  const { revision } = target;
  return annotated(PROMOTE, revision, `Promoting revision ${revision} with no further steps.${onceResumed(target)}`);
}

/** A Rollout whose policies have not been read, or may not be, gets the benefit of the doubt. */
function override(target: Target): Answer {
  const { rollout, release, revision } = target;
  const { inForce, status } = rollout;
  if (release.overridden) return { kind: 'accepted', message: `Revision ${revision} is let through already.` };
  if (!status?.policies) return refused('no policy is in force, so no window or freeze holds it');
  if (inForce && !inForce.unreadable && !policiesOf(rollout).some(hasApprovers))
    return refused('none of its policies has approvers, so nobody may override their windows and freezes');
  const doubt = inForce?.unreadable
    ? ` That counts only if a policy has approvers, and you ${inForce.unreadable}.`
    : '';
  const message = `Letting revision ${revision} through every window and freeze. Its pauses and checks still hold.`;
  return annotated(OVERRIDE, revision, message + doubt + onceResumed(target));
}

function jump(target: Target, step: number): Answer {
  const { rollout, position, revision } = target;
  const count = stepsOf(rollout).length;
  if (step > count) return refused(`there is no step ${step}; the last is ${count}`);
  if (position.state === 'Initializing') return refused(`its steps have not begun (${summaryOf(rollout).message})`);
  // `nextStepIndex` has this value already, so writing it would do nothing.
  if (step === position.step + 1) return approve(target);
  const subStatus = rollout.status?.blueGreenStatus ? 'blueGreenStatus' : 'canaryStatus';
  const back = step < position.step ? ' Traffic goes back; the new pods stay.' : '';
  const message = `Jumping from step ${position.step} to step ${step} of revision ${revision}.${back}${onceResumed(target)}`;
  return { kind: 'accepted', change: { status: { [subStatus]: { nextStepIndex: step } } }, message };
}

function abort(target: Target): Answer {
  const { rollout, release, revision } = target;
  if (hasAbortAnnotation(rollout)) return { kind: 'accepted', message: `Revision ${revision} is aborted already.` };
  const workload = resourceId(rollout.spec.workloadRef, rollout.spec.workloadRef.name);
  if (exitOf(release) === 'Rollback') return refused(`revision ${revision} is being rolled back already`);
  if (release.stage === 'Exiting' && (release.reason === 'Unheld' || release.workloadResumed))
    return refused(`${workload} has been resumed, so it is too late; use undo`);
  return annotated(ABORT, revision, `Aborting revision ${revision}. ${workload} stays held until you undo or retry.`);
}

function retry(target: Target): Answer {
  const { rollout, release, revision } = target;
  if (exitOf(release) === 'Rollback') return refused(`revision ${revision} is being rolled back`);
  if (!hasAbortAnnotation(rollout)) return refused(`revision ${revision} is not aborted`);
  return annotated(ABORT, null, `Retrying revision ${revision} from step 1.${onceResumed(target)}`);
}

function setPaused({ spec }: Rollout, paused: boolean): Answer {
  if ((spec.strategy.paused ?? false) === paused)
    return { kind: 'accepted', message: paused ? 'It is paused already.' : 'It is not paused.' };
  const message = paused ? 'Paused. No step advances until you resume; an abort or a rollback still acts.' : 'Resumed.';
  return { kind: 'accepted', change: { spec: { strategy: { paused: paused || null } } }, message };
}

/** The write that carries a request out, or why the controller would ignore it. */
export function answer(rollout: Rollout, request: Request): Answer {
  const { verb } = request;
  if (verb === 'pause' || verb === 'resume') return setPaused(rollout, verb === 'pause');
  if (isDetached(rollout)) return refused('it is detached; attach it first');
  const [release, revision] = [running(releaseOf(rollout)), revisionInRelease(rollout)];
  if (!release || !revision) return refused(`no release is running (${summaryOf(rollout).message})`);
  const target = { rollout, release, position: stepPositionOf(release), revision };
  if (verb === 'abort') return abort(target);
  // A retry would hand the aborted revision to Kubernetes, which rolls it out with no steps.
  if (rollout.metadata.deletionTimestamp) return refused('it is being deleted');
  if (verb === 'retry') return retry(target);
  if (request.verb === 'jump') return pastItsSteps(target) ?? jump(target, request.step);
  if (verb === 'override') return pastItsSteps(target) ?? override(target);
  return pastItsSteps(target) ?? (verb === 'approve' ? approve(target) : promote(target));
}
