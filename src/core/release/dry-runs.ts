import { isOfPods } from '../analysis/pod-check.js';
import type { CheckStatus, DryRun } from '../api/analysis.js';
import { exitOf, stepPositionOf, type Release } from '../api/release.js';
import { warning } from '../effects/report.js';
import { cutAt } from '../objects/text.js';
import type { Result, Situation } from './task.js';

// What the dry-run checks would have done. A release keeps one note for each check: its failure, or else its first hold.

const MAX_NOTES = 20;
const MAX_MESSAGE_LENGTH = 400;

function noteAfter(earlier: DryRun | undefined, status: CheckStatus, step: number): DryRun | undefined {
  const note = { check: status.name, step, message: cutAt(MAX_MESSAGE_LENGTH, status.message) };
  if (earlier?.wouldHave === 'Failed') return earlier;
  if (status.verdict === 'Failed') return { ...note, wouldHave: 'Failed' };
  if (earlier && earlier.step !== step) return earlier;
  // Once a check has passed in a step, it holds that step no more.
  const holds = status.verdict === 'Pending' && !isOfPods(status) && (earlier ?? status.measurement === undefined);
  return holds ? { ...note, wouldHave: 'Held' } : undefined;
}

export function noteDryRuns({ release, records: { analysis, dryRuns } }: Situation<Release>): Result {
  const checks = analysis?.checks.filter(({ dryRun }) => dryRun) ?? [];
  if (!analysis || checks.length === 0) return {};
  const notes = new Map<string, DryRun | undefined>(dryRuns.map((each) => [each.check, each]));
  const reports = checks.flatMap((status) => {
    const earlier = notes.get(status.name);
    const note = noteAfter(earlier, status, isOfPods(status) ? stepPositionOf(release).step : analysis.step);
    notes.set(status.name, note);
    const failed = note?.wouldHave === 'Failed' && note !== earlier;
    return failed ? warning('DryRunFailed', `Dry run: ${describeDryRun(note)}`) : [];
  });
  return {
    records: { dryRuns: [...notes.values()].filter((each) => each !== undefined).slice(0, MAX_NOTES) },
    reports,
  };
}

export function describeDryRun({ check, step, wouldHave, message }: DryRun): string {
  return `Check ${check} would have ${wouldHave === 'Failed' ? 'failed the release at' : 'held'} step ${step}: ${message}`;
}

/** For history. A check would have held only a step that the release went on from. */
export function dryRunsOf(release: Release, notes: DryRun[]): DryRun[] {
  const passed = exitOf(release) === 'Success' ? Infinity : stepPositionOf(release).step - 1;
  return notes.filter(({ wouldHave, step }) => wouldHave === 'Failed' || step <= passed);
}
