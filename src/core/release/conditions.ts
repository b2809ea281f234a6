import type { RolloutCondition } from '../api/status.js';
import { timestamp } from '../effects/time.js';
import type { Context } from './context.js';
import { ENDINGS } from './lifecycle.js';
import type { Waiting } from './waiting.js';

/** `null` removes a condition; `undefined` leaves it as it is. */
type Update = { holds: boolean; reason: string; message: string } | null | undefined;

function progressing(context: Context, phase: string, message: string): Update {
  const { position, finished } = context;
  if (phase === 'Initial') return null;
  if (finished || position?.ended) return { holds: false, reason: 'Completed', message };
  if (!position || phase !== 'Progressing') return undefined;
  const is = (reason: string): Update => ({ holds: true, reason, message });
  if (position.exit === 'Rollback' || position.exit === 'Abort') return is('Cancelling');
  if (position.exit && position.exit !== 'Restart') return is('Finalising');
  if (position.state === 'Initializing') return is('Initializing');
  return is(context.frozen ? 'Paused' : 'InRolling');
}

function succeeded({ position, finished }: Context): Update {
  const { exit } = (position?.ended ? position : finished) ?? {};
  if (!exit) return position && position.exit !== 'Leftovers' ? null : undefined;
  if (exit === 'Leftovers') return undefined;
  return {
    holds: exit === 'Success',
    reason: exit === 'Success' || exit === 'Rollback' ? '' : ENDINGS[exit].outcome,
    message: '',
  };
}

function unheld({ unheld, workload, held }: Context): Update {
  if (unheld)
    return {
      holds: true,
      reason: 'ChangeNotHeld',
      message: `Revision ${workload.revision} went out without a release`,
    };
  return held ? null : undefined;
}

function updates(
  context: Context,
  phase: string,
  message: string,
  waiting: Waiting | undefined,
): Record<string, Update> {
  const aborted = context.position && context.workload.canRetreat(context.position) ? 'Aborted' : 'RevertNeeded';
  const stalled = waiting?.stalled ?? (phase === 'Degraded' ? aborted : undefined);
  const atRest = !context.position && !waiting;
  const reason = stalled ?? waiting?.waitingFor.reason ?? phase;
  return {
    Progressing: progressing(context, phase, message),
    Succeeded: phase === 'Initial' ? null : succeeded(context),
    Terminating: context.deleting
      ? { holds: !atRest, reason: atRest ? 'Completed' : 'InTerminating', message }
      : undefined,
    Ready: { holds: atRest && !context.deleting, reason, message },
    Reconciling: { holds: !atRest && !stalled, reason, message: '' },
    Stalled: { holds: stalled !== undefined, reason, message: stalled ? message : '' },
    Unheld: unheld(context),
  };
}

export function conditionsFor(
  context: Context,
  phase: string,
  message: string,
  waiting: Waiting | undefined,
): RolloutCondition[] {
  const now = timestamp(context.time.wall);
  const stored = context.rollout.status?.conditions ?? [];
  return Object.entries(updates(context, phase, message, waiting)).flatMap(([type, update]) => {
    const before = stored.find((condition) => condition.type === type);
    if (!update) return update === undefined && before ? [before] : [];
    const status = update.holds ? 'True' : 'False';
    if (before?.status === status && before.reason === update.reason && before.message === update.message)
      return [before];
    const lastTransitionTime = before?.status === status ? before.lastTransitionTime : now;
    return [{ type, status, reason: update.reason, message: update.message, lastUpdateTime: now, lastTransitionTime }];
  });
}
