import { ABORT } from '../api/keys.js';
import { stepsHash } from '../api/rollout.js';
import { HISTORY_LENGTH, type ExitReason, type Position } from '../api/status.js';
import { timestamp } from '../effects/time.js';
import { digest } from '../objects/json.js';
import { isBypassed } from '../workloads/hold.js';
import type { Context } from './context.js';
import { hooksAt } from './hooks.js';

/** How each exit is named in history, Events and the Succeeded condition, and why it is taken. */
export const ENDINGS: Record<ExitReason, { outcome: string; cause: string }> = {
  Success: { outcome: 'Promoted', cause: 'its steps are done' },
  Rollback: { outcome: 'RolledBack', cause: 'the template is back on the stable revision' },
  Abort: { outcome: 'Aborted', cause: `the ${ABORT} annotation names it, or a feature gate keeps it held` },
  Restart: { outcome: 'Superseded', cause: 'what an earlier attempt set up goes first' },
  Deleted: { outcome: 'HandedBack', cause: 'the Rollout is being deleted' },
  Disabled: { outcome: 'HandedBack', cause: 'the Rollout is disabled' },
  Bypassed: { outcome: 'HandedBack', cause: 'the workload asks for a bypass' },
  ScaledToZero: { outcome: 'HandedBack', cause: 'the workload is scaled to 0' },
  WorkloadDeleted: { outcome: 'Abandoned', cause: 'the workload is gone' },
  Unheld: {
    outcome: 'Unheld',
    cause: 'the workload was resumed or replaced without Sluice, so Kubernetes is rolling it out',
  },
  Leftovers: { outcome: 'CleanedUp', cause: 'an earlier release left changes behind' },
};

/** Why the workload is to be handed back to Kubernetes, if it is. */
export function leaveReason({ deleting, rollout, workload }: Context): ExitReason | undefined {
  if (deleting) return 'Deleted';
  if (rollout.spec.disabled) return 'Disabled';
  return workload.object && isBypassed(workload.object) ? 'Bypassed' : undefined;
}

export function isAborted(context: Context): boolean {
  const { rollout, workload, snapshot, deleting } = context;
  const keptHeld = snapshot.keepHeld === true && (deleting || rollout.spec.disabled);
  return context.held && (keptHeld || context.command(ABORT) === workload.revision);
}

export function hasLeftovers({ workload, routing, shared }: Context): boolean {
  return workload.hasLeftovers || routing?.hasLeftovers === true || shared?.joined === true;
}

function recordOutcome(context: Context, { revision, replaces, startedAt, exit = 'Restart', ended }: Position): void {
  if (ended || exit === 'Leftovers') return;
  const { outcome } = ENDINGS[exit];
  const entry = { revision, replaces, outcome, startedAt, endedAt: timestamp(context.time.wall) };
  context.history = [entry, ...context.history].slice(0, HISTORY_LENGTH);
  context.reports.push({ kind: 'release', outcome, message: `Revision ${revision}: ${outcome}` });
}

/** With no status, nothing says when these last changed, so none of their grace periods may be skipped. */
function distrustLeftovers({ grace, workload, routing }: Context): void {
  for (const resource of [workload.canaryResource, ...(routing?.resources ?? [])]) grace.expect(resource, 'inherit');
}

/** The release whose Cleanup hooks a new one takes over. One that still owes another's has not begun its own work. */
function owingCleanup(context: Context, previous: Position): Position['superseded'] {
  if (previous.ended || hooksAt(context, 'Cleanup').length === 0) return undefined;
  const { outcome } = ENDINGS[previous.exit ?? 'Restart'];
  return previous.superseded ?? { id: previous.id, revision: context.workload.publicRevision(previous), outcome };
}

/** Starts a release of the workload's present template at step 1. */
export function begin(context: Context): Position {
  const { position: previous, workload, grace, rollout } = context;
  const inherited = !previous && hasLeftovers(context);
  // Once the workload has been resumed, its pods may be anywhere between two revisions.
  const moved = previous
    ? previous.exit !== 'Rollback' && (context.resumed || previous.exit === 'Unheld')
    : inherited && !context.held;
  if (inherited) distrustLeftovers(context);
  const ending: Position | undefined =
    previous?.exit === 'Success' && !context.resumed ? { ...previous, exit: 'Restart' } : previous;
  if (ending) recordOutcome(context, ending);
  grace.forget(workload.resource);
  grace.forget(workload.ownPodsResource);
  const startedAt = timestamp(context.time.wall);
  if (context.held) context.notice('ReleaseStarted', `Releasing revision ${workload.revision} of ${workload.resource}`);
  return (context.position = {
    id: digest([rollout.metadata.name, workload.revision, startedAt, previous?.id], 10),
    revision: workload.revision,
    startedAt,
    stableRevision: moved ? undefined : previous?.stableRevision,
    step: 1,
    state: 'Initializing',
    stateSince: startedAt,
    stepsHash: stepsHash(rollout),
    sharedRoute: context.shared?.name,
    exit: previous || inherited ? 'Restart' : undefined,
    stableMayBeShort: moved || previous?.stableMayBeShort,
    superseded: ending && owingCleanup(context, ending),
  });
}

export function takeExit(context: Context, position: Position, exit: ExitReason): void {
  if (position.exit === exit) return;
  if (context.resumed || exit === 'Unheld') position.stableMayBeShort = true;
  position.exit = exit;
  const cause = (exit === 'Abort' ? position.abortCause : undefined) ?? ENDINGS[exit].cause;
  const message = `Finalising revision ${position.revision} (${exit}): ${cause}`;
  if (exit === 'Abort' || exit === 'Unheld') context.warn(exit === 'Abort' ? 'Aborting' : 'Unheld', message);
  else context.notice('Finalising', message);
}

/** Closes a release whose exit has run. An aborted one stays in status, since its workload stays held. */
export function finish(context: Context, position: Position): void {
  recordOutcome(context, position);
  if (position.exit === 'Abort') {
    position.ended = true;
    if (!leaveReason(context)) return;
    const advice = context.deleting ? 'revert its template, then run "sluice cleanup --apply"' : 'revert its template';
    context.warn(
      'LeftHeld',
      `${context.workload.resource} stays held, because revision ${position.revision} was aborted; ${advice}`,
    );
  }
  for (const { resource } of context.grace.entries) context.grace.forget(resource);
  context.unheld = position.exit === 'Unheld';
  context.finished = position;
  context.position = undefined;
}
