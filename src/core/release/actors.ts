import { attributionsOf, commandAttributions } from '../api/attributions.js';
import { MAX_ACTORS, type Actor, type Attribution } from '../api/history.js';
import { ABORT, APPROVE, BYPASS, OVERRIDE, PROMOTE } from '../api/keys.js';
import { releaseOf } from '../api/position.js';
import { exitOf, running } from '../api/release.js';
import type { Rollout } from '../api/rollout.js';
import type { Command, Facts } from './facts.js';
import { stepReached } from './history.js';
import { requestInStatus } from './machine/events.js';
import type { Transition } from './machine/transitions.js';
import type { Situation } from './task.js';

// The controller's part in naming actors. A request that admission did not attribute is carried out with no name.

function actor(action: Actor['action'], by: Attribution | undefined, step?: number): Actor | undefined {
  return by && { action, user: by.user, step, at: by.at };
}

/** An attribution names one act. It can outlast its command only while no webhook answers. */
function byCommand({ facts, records }: Situation, key: Command): Attribution | undefined {
  const by = commandAttributions(facts.rollout)[key];
  const named = [...records.actors, ...records.history.flatMap(({ actors = [] }) => actors)];
  return named.some(({ user, at }) => user === by?.user && at === by.at) ? undefined : by;
}

/** The approval or jump that a client has written into status, in a form that no later one shares. */
export function statusRequestOf(rollout: Rollout): string | undefined {
  const [release, request] = [releaseOf(rollout), requestInStatus(rollout)];
  if (release.stage !== 'Stepping' || !request) return undefined;
  return `${release.id}/${release.since}/${request.name === 'Jump' ? request.step : 'approve'}`;
}

/** Who wrote the approval or the jump that status holds. */
export function byStatus({ rollout }: Facts): Attribution | undefined {
  const by = rollout.status?.requestedBy;
  return by?.value === statusRequestOf(rollout) ? by : undefined;
}

export function bypassActor({ workload: { object, revision } }: Facts, step?: number): Actor | undefined {
  const by = object && attributionsOf(object)[BYPASS];
  return actor('Bypassed', by?.value === revision ? by : undefined, step);
}

export function isOverride({ before, release }: Transition): boolean {
  return running(release)?.overridden === true && !running(before)?.overridden;
}

/** Who caused this transition, if someone is known to have. The situation has the new state. */
export function actorOf(situation: Situation, transition: Transition): Actor | undefined {
  const [{ facts }, { before, release, event }] = [situation, transition];
  if (release.stage === 'Idle' || before.stage === 'Idle') return undefined;
  const step = stepReached(before);
  if (isOverride(transition)) return actor('Overridden', byCommand(situation, OVERRIDE), step);
  if (event?.name === 'Approved') return actor('Approved', byCommand(situation, APPROVE), step);
  if (event?.name === 'ApprovedInStatus' || (event?.name === 'Jump' && event.step > (step ?? 0)))
    return actor('Approved', byStatus(facts), step);
  if (event?.name === 'StepsSkipped' && facts.commands[PROMOTE] === release.revision)
    return actor('Promoted', byCommand(situation, PROMOTE), step);
  if (release.stage !== 'Exiting' || release.reason === exitOf(before)) return undefined;
  if (release.reason === 'Bypassed') return bypassActor(facts, step);
  const commanded = release.reason === 'Abort' && !release.abortCause && facts.commands[ABORT] === release.revision;
  return commanded ? actor('Aborted', byCommand(situation, ABORT), step) : undefined;
}

export function withActor(actors: Actor[], added: Actor | undefined): Actor[] {
  return added ? [...actors, added].slice(-MAX_ACTORS) : actors;
}
