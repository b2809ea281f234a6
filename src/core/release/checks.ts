import { DateTime } from 'luxon';
import { describeFailure } from '../analysis/judge.js';
import { checksAt, digestOf, planFor } from '../analysis/plan.js';
import { isOfPods, judgePods, patienceLeft } from '../analysis/pod-check.js';
import { dueAt } from '../analysis/windows.js';
import type { AnalysisStatus, CheckStatus } from '../api/analysis.js';
import { exitOf, running, stepPositionOf, type Release, type ReleaseState, type Stepping } from '../api/release.js';
import { wait } from '../effects/outcome.js';
import { noteDryRuns } from './dry-runs.js';
import { raise } from './machine/events.js';
import { countedUpTo, measure, sourceOf, startMeasuring } from './measuring.js';
import { revisionName } from './names.js';
import { after, inOrder, type Result, type Situation, type Task } from './task.js';

export const ANALYSIS = 'Analysis';

/** Checks and hooks can fail a release during its steps, and on through a promotion. */
export function isJudged(release: ReleaseState): boolean {
  return release.stage === 'Stepping' || exitOf(release) === 'Success';
}

function runningChecks({ release, records: { analysis } }: Situation): AnalysisStatus | undefined {
  return isJudged(release) && analysis?.release === running(release)?.id ? analysis : undefined;
}

/** Which check has failed the running release, and by how much. */
export function failedCheck(situation: Situation): string | undefined {
  const failed = runningChecks(situation)?.checks.find(({ verdict, dryRun }) => verdict === 'Failed' && !dryRun);
  const release = running(situation.release);
  return failed && release && describeFailure(failed, revisionName(release));
}

/** Pods are checked by the step that makes them, before its traffic is in place. */
function podStatuses({ facts, release, records }: Situation<Release>): CheckStatus[] {
  const { workload, rollout, snapshot } = facts;
  const checks = checksAt(rollout, stepPositionOf(release).step, snapshot.presets).filter(
    (each) => each.kind === 'pods',
  );
  return checks.map((check) => {
    const before = records.analysis?.checks.find(({ digest }) => digest === digestOf(check));
    // Once the workload is resumed, the new pods that are beside it go.
    if (before && !facts.held) return before;
    const { startedAt } = release;
    return judgePods(check, before, { pods: workload.newPods(release), startedAt, now: facts.time.wall });
  });
}

function runChecks(situation: Situation<Release>): Result {
  const { facts, release, records } = situation;
  const measured = records.analysis?.since ? measure(situation, records.analysis) : {};
  const ofPods = podStatuses(situation);
  const { step } = stepPositionOf(release);
  const analysis = measured.records?.analysis ?? (ofPods[0] && { release: release.id, step, checks: [] });
  if (!analysis) return { records: { analysis } };
  const order = checksAt(facts.rollout, analysis.step, facts.snapshot.presets).map(({ name }) => name);
  // The step before may have used the name for a check of another kind.
  const others = analysis.checks.filter(
    (each) => each.verdict === 'Failed' || !ofPods.some(({ name }) => name === each.name),
  );
  const checks = [...others, ...ofPods].sort((a, b) => order.indexOf(a.name) - order.indexOf(b.name));
  const left = ofPods
    .flatMap((each) => patienceLeft(each, facts.time.wall) ?? [])
    .filter((each) => each.toMillis() > 0);
  return {
    ...measured,
    wakeUps: [...(measured.wakeUps ?? []), ...left],
    records: { analysis: { ...analysis, checks } },
  };
}

/** Keeps the checks running. Not done means that one has failed, and that the release must go no further. */
export const watchChecks: Task<Release> = (stored) => {
  const { facts, release, records } = stored;
  const dropped =
    records.analysis && records.analysis.release !== release.id ? { records: { analysis: undefined } } : {};
  const runs = isJudged(release) && !failedCheck(stored) && !facts.invalid;
  const measured = runs ? inOrder(runChecks, noteDryRuns)(after(stored, dropped)) : dropped;
  const failure = facts.held && failedCheck(after(stored, measured));
  if (!failure) return measured;
  return { ...measured, outcome: wait(ANALYSIS, facts.resource, `the abort, since ${failure}`, { nature: 'planned' }) };
};

/** Ends the checks that read a source. Those of pods go on. */
export const stopMeasuring: Task<Stepping> = ({ release, records }) => {
  const checks = records.analysis?.checks.filter(isOfPods) ?? [];
  return { records: { analysis: checks[0] && { release: release.id, step: release.step, checks } } };
};

/** For a step whose traffic is in place: runs its checks, if it has any, in place of those of the step before. */
export const ensureChecks: Task<Stepping> = (situation) => {
  const { facts, release, records } = situation;
  if (planFor(facts.rollout, release.step, facts.snapshot.presets).checks.length === 0) return stopMeasuring(situation);
  if (release.state === 'StepTrafficRouting') return raise('TrafficRouted')();
  return records.analysis?.since ? {} : inOrder(startMeasuring, watchChecks)(situation);
};

/** A count that grows for as long as the checks get closer to passing. */
function progressOf({ facts, release, records }: Situation<Stepping>): number {
  const { checks } = planFor(facts.rollout, release.step, facts.snapshot.presets);
  const shares = checks.map((check) => {
    const status = check.dryRun ? undefined : records.analysis?.checks.find(({ name }) => name === check.name);
    const { passes = 0, canary } = status ?? {};
    const counted = check.kind === 'comparison' ? (canary?.requests ?? 0) / check.minRequests : 0;
    return Math.min(1, Math.max(passes / check.minPasses, counted));
  });
  return Math.round(1e6 * shares.reduce((sum, share) => sum + share, 0));
}

/** A warm-up and a source's delay can each be longer than the progress deadline, and are no sign of trouble. */
function awaitFirstWindow(
  { facts, release }: Situation<Stepping>,
  analysis: AnalysisStatus,
  pending: CheckStatus[],
): Result | undefined {
  const { interval, warmUp } = planFor(facts.rollout, release.step, facts.snapshot.presets);
  const since = Date.parse(analysis.since ?? '');
  const dueTimes = pending.map(({ source: name }) => {
    const source = sourceOf(facts, name);
    const late = warmUp.toMillis() > 0 || (name !== undefined && source.delaySeconds > 0);
    return late && countedUpTo(analysis, name) === since ? dueAt(source, interval, since) : 0;
  });
  const until = DateTime.fromMillis(Math.min(...dueTimes));
  if (until <= facts.time.wall) return undefined;
  const cause = warmUp.toMillis() > 0 ? `a warm-up of ${warmUp.as('seconds')}s` : "the source's delay";
  const message = `the first data of check ${pending.map(({ name }) => name).join(', ')}, after ${cause}`;
  return { outcome: wait('AnalysisDelay', facts.resource, message, { until, nature: 'planned' }) };
}

export const awaitChecks: Task<Stepping> = (situation) => {
  const { analysis } = situation.records;
  const pending =
    analysis?.checks.filter((each) => each.verdict === 'Pending' && !each.dryRun && !isOfPods(each)) ?? [];
  if (!analysis || pending.length === 0) return {};
  const message = pending.map(({ name, message }) => `check ${name}: ${message}`).join('; and for ');
  const outcome = wait(ANALYSIS, situation.facts.resource, message, { progress: progressOf(situation) });
  return awaitFirstWindow(situation, analysis, pending) ?? { outcome };
};
