import { MAX_QUOTED_LENGTH, MAX_REASON_LENGTH, type Actor, type HistoryEntry } from '../api/history.js';
import { ABORT } from '../api/keys.js';
import { exitOf, stepPositionOf, type Release } from '../api/release.js';
import { stepsOf, strategyOf } from '../api/rollout.js';
import { HISTORY_LENGTH, type ExitReason } from '../api/status.js';
import { timestamp } from '../effects/time.js';
import { nonEmpty } from '../objects/json.js';
import { imagesOf } from '../objects/pods.js';
import { cutAt } from '../objects/text.js';
import { Workload } from '../workloads/workload.js';
import { dryRunsOf } from './dry-runs.js';
import { ENDINGS, SUPERSEDED } from './endings.js';
import type { Facts } from './facts.js';
import type { Situation } from './task.js';

const CHANGE_CAUSE = 'kubernetes.io/change-cause';

/** What history says of the workload's present template. */
export function contentsOf({ object }: Workload): Pick<HistoryEntry, 'images' | 'changeCause'> {
  const cause = object?.metadata.annotations?.[CHANGE_CAUSE];
  return {
    images: object && imagesOf(object.spec.template.spec),
    changeCause: cause ? cutAt(MAX_QUOTED_LENGTH, cause) : undefined,
  };
}

/** Whether the release returns to one of the stable revisions that `rollbackWindow` covers. */
export function isInRollbackWindow({ facts, release, records }: Situation<Release>): boolean {
  const promotions = records.history.filter(({ outcome }) => outcome === ENDINGS.Success.outcome);
  const recent = promotions.slice(0, strategyOf(facts.rollout).rollbackWindow ?? 0);
  return release.alreadyUpdated === undefined && recent.some(({ replaces }) => replaces === release.revision);
}

export function stepReached(release: Release): number | undefined {
  const { step, state } = stepPositionOf(release);
  return state === 'Initializing' ? undefined : step;
}

/** Why a release is taking this exit, as a clause. It names nobody: only `actors` is kept safe from other writers. */
export function exitCause({ rollout, commands, leaving }: Facts, release: Release, exit: ExitReason): string {
  if (release.stage === 'Clearing') return ENDINGS[exit].cause;
  if (exit === 'Abort' && release.abortCause) return release.abortCause;
  if (exit === 'Abort' && leaving && commands[ABORT] !== release.revision)
    return `${ENDINGS[leaving].cause}, and a feature gate keeps the workload held`;
  const { step } = stepPositionOf(release);
  const early = stepReached(release) === undefined || step < stepsOf(rollout).length;
  return exit === 'Success' && early ? 'its remaining steps were skipped' : ENDINGS[exit].cause;
}

function reasonFor(facts: Facts, release: Release, outcome: string): string {
  const exit = outcome === ENDINGS.Rollback.outcome ? 'Rollback' : exitOf(release);
  const cause = !exit || outcome === SUPERSEDED ? 'a newer template took its place' : exitCause(facts, release, exit);
  // The cause of Sluice's own abort begins with an image's name.
  const sentence =
    'abortCause' in release && cause === release.abortCause ? cause : cause.charAt(0).toUpperCase() + cause.slice(1);
  return `${cutAt(MAX_REASON_LENGTH - 1, sentence)}.`;
}

export function endedEntry({ facts, records }: Situation, release: Release, outcome: string): HistoryEntry {
  const { revision, images, changeCause, stableRevision: replaces, startedAt, overridden, abortedWith } = release;
  const ending = { outcome, reason: reasonFor(facts, release, outcome), step: stepReached(release) };
  const times = { startedAt, endedAt: timestamp(facts.time.wall) };
  const notes = { actors: nonEmpty(records.actors), dryRuns: nonEmpty(dryRunsOf(release, records.dryRuns)) };
  return { revision, images, changeCause, replaces, ...ending, overridden, abortedWith, ...notes, ...times };
}

export const BYPASSED_AT_REST = 'It went out with no steps, because the workload asks for a bypass.';

/** For a revision that has gone out under a bypass while no release ran. */
export function bypassedEntry(
  { workload, time }: Facts,
  replaces: string | undefined,
  actor: Actor | undefined,
): HistoryEntry {
  const now = timestamp(time.wall);
  const ending = { outcome: ENDINGS.Bypassed.outcome, reason: BYPASSED_AT_REST, actors: actor && [actor] };
  return { revision: workload.revision, ...contentsOf(workload), replaces, ...ending, startedAt: now, endedAt: now };
}

export function withEntry(history: HistoryEntry[], entry: HistoryEntry): HistoryEntry[] {
  return [entry, ...history].slice(0, HISTORY_LENGTH);
}

/** Whether history shows this revision serving as the stable one, with no failed release of it since. */
export function wasStable(history: HistoryEntry[], revision: string): boolean {
  const failures = [ENDINGS.Abort.outcome, ENDINGS.Rollback.outcome];
  const verdicts = history.flatMap((entry) => {
    if (entry.replaces === revision) return [true];
    if (entry.revision !== revision) return [];
    return entry.outcome === ENDINGS.Success.outcome ? [true] : failures.includes(entry.outcome) ? [false] : [];
  });
  return verdicts[0] ?? false;
}
