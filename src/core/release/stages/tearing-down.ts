import type { Aborted, Clearing, Exiting } from '../../api/release.js';
import { RESUME } from '../../workloads/workload.js';
import { exitSteps } from '../exits.js';
import { cleanUpRelease, cleanUpSuperseded } from '../hooks/points.js';
import { raise } from '../machine/events.js';
import { unlessPaused } from '../problems.js';
import { gated, inOrder, onlyIf, type Task } from '../task.js';
import { reopenUnserved } from './desired.js';

// The three stages that work through a row of the exit tables.

/** Stops short of the step that resumes the workload, until the release has recorded that it is about to take it. */
const runExitSteps: Task<Exiting> = (situation) => {
  const steps = exitSteps(situation);
  const resume = situation.release.workloadResumed ? -1 : steps.findIndex(({ action }) => action === RESUME);
  const allowed = gated(() => (resume < 0 ? steps : steps.slice(0, resume)));
  return (resume < 0 ? allowed : inOrder(allowed, raise('ResumingWorkload')))(situation);
};

export const clearing = inOrder<Clearing>(gated(exitSteps), cleanUpSuperseded, raise('Cleared'));

export const exiting = inOrder<Exiting>(
  onlyIf<Exiting>(
    ({ facts, release }) => release.reason === 'Success' && facts.held,
    inOrder(reopenUnserved, unlessPaused),
  ),
  runExitSteps,
  onlyIf(({ release }) => release.superseded !== undefined, inOrder(cleanUpSuperseded, raise('SupersededCleanedUp'))),
  cleanUpRelease,
  raise('ExitDone'),
);

/** An aborted release stays in status for as long as the Rollout manages the workload, and keeps its exit in place. */
export const aborted = inOrder<Aborted>(
  gated(exitSteps),
  cleanUpRelease,
  onlyIf(({ facts }) => facts.leaving !== undefined, raise('ExitDone')),
);
