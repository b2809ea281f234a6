import { exitOf, hasBeenAborted, stepPositionOf } from '../../api/release.js';
import type { RolloutCondition } from '../../api/status.js';
import { preStopWarning } from '../../api/whole-sides.js';
import { updatedConditions, type ConditionUpdate } from '../../effects/conditions.js';
import type { Explanation } from '../../effects/waiting.js';
import { ENDINGS } from '../endings.js';
import type { Facts } from '../facts.js';
import type { Run } from '../machine/machine.js';
import { unheldSentence } from '../sentences.js';

/** What the rest of status says. */
interface Summary {
  phase: string;
  message: string;
  explanation: Explanation | undefined;
}

function progressing({ paused }: Facts, { release, ended }: Run, { phase, message }: Summary): ConditionUpdate {
  if (phase === 'Initial') return null;
  if (ended || hasBeenAborted(release)) return { holds: false, reason: 'Completed', message };
  if (release.stage === 'Idle' || phase !== 'Progressing') return undefined;
  const is = (reason: string): ConditionUpdate => ({ holds: true, reason, message });
  const exit = exitOf(release);
  if (exit) return is(exit === 'Rollback' || exit === 'Abort' ? 'Cancelling' : 'Finalising');
  if (stepPositionOf(release).state === 'Initializing') return is('Initializing');
  return is(paused ? 'Paused' : 'InRolling');
}

function succeeded({ release, ended }: Run): ConditionUpdate {
  const exit = exitOf(ended ?? release);
  // Clearing away leftovers is no release, so the last one's verdict stands.
  if (exit === 'Leftovers' || (!ended && release.stage === 'Idle')) return undefined;
  if (!exit || !(ended ?? hasBeenAborted(release))) return null;
  const reason = exit === 'Success' || exit === 'Rollback' ? '' : ENDINGS[exit].outcome;
  return { holds: exit === 'Success', reason, message: '' };
}

/** It is set when a revision is found to have gone out with no release, and stays until the next change is held. */
function unheld(facts: Facts, { release, ended, reports = [] }: Run): ConditionUpdate {
  const found = ended
    ? exitOf(ended) === 'Unheld'
    : release.stage === 'Idle' && reports.some((report) => report.kind === 'warning' && report.reason === 'Unheld');
  if (!found) return facts.held ? null : undefined;
  return { holds: true, reason: 'ChangeNotHeld', message: unheldSentence(facts) };
}

function mayLoseRequests({ rollout, workload }: Facts): ConditionUpdate {
  const message = preStopWarning(rollout, workload.object?.spec.template.spec);
  return message ? { holds: true, reason: 'NoPreStop', message } : null;
}

export function conditionsFor(facts: Facts, run: Run, summary: Summary): RolloutCondition[] {
  const { rollout, workload, deleting, time } = facts;
  const { phase, message, explanation } = summary;
  const { release } = run;
  const aborted = release.stage === 'Aborted' && workload.canRestoreStable(release) ? 'Aborted' : 'RevertNeeded';
  const stalled = explanation?.stalled ?? (phase === 'Degraded' ? aborted : undefined);
  const atRest = release.stage === 'Idle' && !explanation;
  const reason = stalled ?? explanation?.waitingFor.reason ?? phase;
  const updates = {
    Progressing: progressing(facts, run, summary),
    Succeeded: phase === 'Initial' ? null : succeeded(run),
    Terminating: deleting ? { holds: !atRest, reason: atRest ? 'Completed' : 'InTerminating', message } : undefined,
    Ready: { holds: atRest && !deleting, reason, message },
    Reconciling: { holds: !atRest && !stalled, reason, message },
    Stalled: { holds: stalled !== undefined, reason, message: stalled ? message : '' },
    Unheld: unheld(facts, run),
    MayLoseRequests: mayLoseRequests(facts),
  };
  return updatedConditions(rollout.status?.conditions, updates, time.wall);
}
