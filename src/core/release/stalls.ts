import { ABORT } from '../api/keys.js';
import { exitName } from '../api/position.js';
import { exitOf, stepPositionOf, type ReleaseState } from '../api/release.js';
import { progressDeadline, ROLLOUTS, strategyOf } from '../api/rollout.js';
import type { Wait } from '../effects/outcome.js';
import { explain, type Explanation } from '../effects/waiting.js';
import { addMetadata } from '../objects/metadata.js';
import type { Write } from '../objects/write.js';
import { alarmIn } from './alarms.js';
import { ANALYSIS, failedCheck } from './checks.js';
import { failedMember } from './group/failing.js';
import { failedHook } from './hooks/watch.js';
import { undecided } from './machine/stable.js';
import { transition } from './machine/transitions.js';
import { command, revisionName } from './names.js';
import type { Situation } from './task.js';

type Abort = [release: ReleaseState, write: Write];

/** Each state of each step, and each exit, has a deadline of its own. */
function scopeOf(release: ReleaseState): string {
  if (release.stage === 'Idle') return release.stage;
  const { step, state } = stepPositionOf(release);
  return `${release.id}/${exitName(release) ?? `${step}/${state}`}`;
}

/** Explains a wait, and holds it to the progress deadline. */
export function explainWait(situation: Situation, wait: Wait): Explanation {
  const { rollout, time } = situation.facts;
  const deadline = { duration: progressDeadline(rollout), scope: scopeOf(situation.release) };
  const abortable =
    situation.release.stage === 'Stepping' ? `Mend that, or run ${command(rollout, 'abort')}` : undefined;
  const explanation = explain({ ...wait, advice: wait.advice ?? abortable }, rollout.status ?? {}, deadline, time.wall);
  const alarm = alarmIn(situation, wait);
  if (!alarm) return explanation;
  return {
    ...explanation,
    stalled: explanation.stalled ?? alarm.reason,
    message: `${alarm.message}. ${explanation.message}`,
  };
}

function overdueCause({ facts, release }: Situation, explanation: Explanation | undefined): string | undefined {
  // Missing data or an outage of Prometheus says nothing about the revision.
  const counts = explanation?.overdue && explanation.waitingFor.reason !== ANALYSIS;
  if (!counts || !strategyOf(facts.rollout).abortOnDeadline || facts.paused || release.stage === 'Idle')
    return undefined;
  const { stalled, waitingFor } = explanation;
  const cause = `${stalled === waitingFor.reason ? ':' : ', waiting for'} ${waitingFor.message}`;
  return `${revisionName(release)} made no progress for ${progressDeadline(facts.rollout).as('seconds')}s${cause}`;
}

/** Aborts as a user would, so that the abort survives the loss of status and is retried in the same way. */
export function abortIfDue(situation: Situation, explanation: Explanation | undefined): Abort | undefined {
  const { facts, release } = situation;
  const own = failedCheck(situation) ?? failedHook(situation) ?? overdueCause(situation, explanation);
  const member = own ? undefined : failedMember(situation);
  const cause = own ?? member?.cause;
  const abortable = release.stage === 'Stepping' || (release.stage === 'Exiting' && exitOf(release) === 'Success');
  // While a newer template is still to be told from a revert, the annotation would name nothing that is held.
  if (!cause || !facts.held || !abortable || undecided(situation)) return undefined;
  const annotations = { [ABORT]: facts.workload.publicRevision(release) };
  const noted = transition(situation, { kind: 'event', name: 'AbortDue', cause, member: member?.name });
  return [noted?.release ?? release, addMetadata(ROLLOUTS, facts.rollout, { annotations })];
}
