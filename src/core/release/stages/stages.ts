import { Duration } from 'luxon';
import { exitOf } from '../../api/release.js';
import { wait, type Wait } from '../../effects/outcome.js';
import { NO_PERIOD } from '../../grace/gated-step.js';
import { watchChecks } from '../checks.js';
import { restoreRoutes } from '../exit-steps.js';
import type { Facts } from '../facts.js';
import { watchGroup } from '../group/failing.js';
import { watchHooks } from '../hooks/watch.js';
import { hasOutdatedFacts } from '../machine/edits.js';
import { undecided } from '../machine/stable.js';
import { leftHeld } from '../machine/triggers.js';
import { gated, inOrder, type Result, type Situation } from '../task.js';
import { idle } from './idle.js';
import { stepping } from './stepping.js';
import { aborted, clearing, exiting } from './tearing-down.js';

/** With the workload out of sight, the one safe thing to do is to take traffic off a revision that is to have none. */
function whileUnreadable(situation: Situation): Result {
  const { facts, release } = situation;
  const outcome = facts.snapshot.unreadable;
  if (release.stage === 'Idle' || release.stage === 'Stepping' || exitOf(release) === 'Success') return { outcome };
  return inOrder(gated(restoreRoutes), () => ({ outcome }))({ ...situation, release });
}

/** Ends a decision whose facts are those of an earlier spec. The next one follows as soon as status is stored. */
export function decideAgain({ resource }: Facts): { outcome: Wait; wakeUps: Duration[] } {
  return { outcome: wait('SpecChanged', resource, `the edited spec of ${resource} to be read`), wakeUps: [NO_PERIOD] };
}

/** The work of the stage that the release is in. It starts from its top in every decision, which repairs any drift. */
export function runStage(situation: Situation): Result {
  const { facts, release } = situation;
  if (facts.snapshot.unreadable) return whileUnreadable(situation);
  if (hasOutdatedFacts(situation)) return decideAgain(facts);
  const open = release.stage === 'Idle' && leftHeld(situation) ? undefined : undecided(situation);
  if (open) return { outcome: open };
  switch (release.stage) {
    case 'Idle':
      return idle(facts);
    case 'Clearing':
      return inOrder(watchHooks, watchChecks, clearing)({ ...situation, release });
    case 'Stepping':
      return inOrder(watchHooks, watchChecks, watchGroup, stepping)({ ...situation, release });
    case 'Exiting':
      return inOrder(watchHooks, watchChecks, exiting)({ ...situation, release });
    case 'Aborted':
      return inOrder(watchHooks, watchChecks, aborted)({ ...situation, release });
  }
}
