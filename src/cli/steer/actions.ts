import { ABORT, APPROVE, PROMOTE } from '../../core/api/keys.js';
import { isDetached, stepsOf, type Rollout } from '../../core/api/rollout.js';
import type { Position } from '../../core/api/status.js';
import { resourceId } from '../../core/objects/names.js';
import { ENDINGS } from '../../core/release/lifecycle.js';
import { revisionInRelease, summaryOf } from '../inspection/summary.js';

export type Request = (
  { verb: 'approve' | 'promote' | 'abort' | 'retry' | 'pause' | 'resume' } | { verb: 'jump'; step: number }
) & {
  /** The release that the user has in mind. */
  revision?: string;
};

/** A merge patch of the Rollout. */
export interface Change {
  metadata?: { annotations: Record<string, string | null> };
  spec?: object;
  status?: object;
}

export type Answer = { kind: 'refused'; reason: string } | { kind: 'accepted'; change?: Change; message: string };

interface Release {
  rollout: Rollout;
  position: Position;
  revision: string;
}

function refused(reason: string): Answer {
  return { kind: 'refused', reason };
}

function annotated(key: string, value: string | null, message: string): Answer {
  return { kind: 'accepted', change: { metadata: { annotations: { [key]: value } } }, message };
}

function isAborted({ rollout, position, revision }: Release): boolean {
  return [revision, position.revision].includes(rollout.metadata.annotations?.[ABORT] ?? '');
}

function onceResumed({ rollout }: Release): string {
  return rollout.spec.strategy.paused ? ' The Rollout is paused, so nothing moves until you resume it.' : '';
}

function pastItsSteps(release: Release): Answer | undefined {
  const { position, revision } = release;
  if (isAborted(release) || position.exit === 'Abort')
    return refused(`revision ${revision} is aborted; retry it first`);
  if (!position.exit || position.exit === 'Restart') return undefined;
  return refused(`revision ${revision} is being finalised, because ${ENDINGS[position.exit].cause}`);
}

function approve(release: Release): Answer {
  const { rollout, position, revision } = release;
  if (position.state !== 'StepPaused')
    return refused(`step ${position.step} has not reached its pause (${summaryOf(rollout).message})`);
  const message = `Approved step ${position.step} of ${stepsOf(rollout).length} of revision ${revision}.`;
  return annotated(APPROVE, `${revision}/${position.step}`, message + onceResumed(release));
}

function promote(release: Release): Answer {
  const { revision } = release;
  return annotated(PROMOTE, revision, `Promoting revision ${revision} with no further steps.${onceResumed(release)}`);
}

function jump(release: Release, step: number): Answer {
  const { rollout, position, revision } = release;
  const count = stepsOf(rollout).length;
  if (step > count) return refused(`there is no step ${step}; the last is ${count}`);
  if (position.state === 'Initializing') return refused(`its steps have not begun (${summaryOf(rollout).message})`);
  // `nextStepIndex` has this value already, so writing it would do nothing.
  if (step === position.step + 1) return approve(release);
  const subStatus = rollout.status?.blueGreenStatus ? 'blueGreenStatus' : 'canaryStatus';
  const back = step < position.step ? ' Traffic goes back; the new pods stay.' : '';
  return {
    kind: 'accepted',
    change: { status: { [subStatus]: { nextStepIndex: step } } },
    message: `Jumping from step ${position.step} to step ${step} of revision ${revision}.${back}${onceResumed(release)}`,
  };
}

function abort(release: Release): Answer {
  const { rollout, position, revision } = release;
  if (isAborted(release)) return { kind: 'accepted', message: `Revision ${revision} is aborted already.` };
  const workload = resourceId(rollout.spec.workloadRef, rollout.spec.workloadRef.name);
  if (position.exit === 'Rollback') return refused(`revision ${revision} is being rolled back already`);
  if (position.exit === 'Unheld' || rollout.status?.graceExpectations?.some(({ resource }) => resource === workload))
    return refused(`${workload} has been resumed, so it is too late; use undo`);
  return annotated(ABORT, revision, `Aborting revision ${revision}. ${workload} stays held until you undo or retry.`);
}

function retry(release: Release): Answer {
  const { revision } = release;
  if (!isAborted(release)) return refused(`revision ${revision} is not aborted`);
  return annotated(ABORT, null, `Retrying revision ${revision} from step 1.${onceResumed(release)}`);
}

function setPaused({ spec }: Rollout, paused: boolean): Answer {
  if ((spec.strategy.paused ?? false) === paused)
    return { kind: 'accepted', message: paused ? 'It is paused already.' : 'It is not paused.' };
  return {
    kind: 'accepted',
    change: { spec: { strategy: { paused: paused || null } } },
    message: paused ? 'Paused. No step advances until you resume; an abort or a rollback still acts.' : 'Resumed.',
  };
}

/** The write that carries a request out, or why the controller would ignore it. */
export function answer(rollout: Rollout, request: Request): Answer {
  const { verb } = request;
  if (verb === 'pause' || verb === 'resume') return setPaused(rollout, verb === 'pause');
  if (isDetached(rollout)) return refused('it is detached; attach it first');
  const [position, revision] = [rollout.status?.position, revisionInRelease(rollout)];
  if (!position || !revision) return refused(`no release is running (${summaryOf(rollout).message})`);
  if (request.revision !== undefined && ![revision, position.revision].includes(request.revision))
    return refused(`the release is of revision ${revision}, not ${request.revision}`);
  const release = { rollout, position, revision };
  if (verb === 'abort') return abort(release);
  if (verb === 'retry') return retry(release);
  if (request.verb === 'jump') return pastItsSteps(release) ?? jump(release, request.step);
  return pastItsSteps(release) ?? (verb === 'approve' ? approve(release) : promote(release));
}
