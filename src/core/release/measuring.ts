import { DateTime, Duration } from 'luxon';
import { usesService, type Check } from '../analysis/checks.js';
import { judge, type Rules } from '../analysis/judge.js';
import { digestOf, planFor, type Plan } from '../analysis/plan.js';
import { isOfPods } from '../analysis/pod-check.js';
import { filledIn, queryOf, type Sides } from '../analysis/reading.js';
import { sourceFor, type Source } from '../analysis/source.js';
import { dueAt, windowAt } from '../analysis/windows.js';
import type { AnalysisStatus, CheckStatus } from '../api/analysis.js';
import { stepPositionOf, type Release, type Stepping } from '../api/release.js';
import { timestamp } from '../effects/time.js';
import { digest } from '../objects/json.js';
import type { Measure } from './external-calls.js';
import type { Facts } from './facts.js';
import { merge, type Result, type Situation, type Task } from './task.js';
import { withWarmUp } from './warm-up.js';

// The checks that read a source. Each source has windows of its own, so that a late one holds up no other.

type Now = Situation<Release>;
type SourceName = string | undefined;

export function sourceOf({ rollout, snapshot }: Facts, name: SourceName): Source {
  return sourceFor(snapshot.sources, name, rollout.metadata.namespace ?? '');
}

export function sidesOf({ rollout, routing }: Facts, hashes: Pick<Release, 'podHash' | 'stablePodHash'>): Sides {
  const common = { namespace: rollout.metadata.namespace ?? '', workload: rollout.spec.workloadRef.name };
  const service = (side: keyof Sides): string => routing?.splits[0]?.sides[side] ?? '';
  return {
    canary: { ...common, revision: hashes.podHash ?? '', service: service('canary') },
    stable: { ...common, revision: hashes.stablePodHash ?? '', service: service('stable') },
  };
}

function filledFor({ facts, release }: Now, check: Check, rangeSeconds: number): Check | string {
  return filledIn(check, sourceOf(facts, check.source).language, sidesOf(facts, release), rangeSeconds);
}

function rulesFor({ facts, release }: Now, { noData, evidenceLimit, required }: Plan, { name }: Check): Rules {
  const { desired } = stepPositionOf(release);
  const canaryAlone =
    facts.routing?.canaryWeight === 100 ||
    desired.traffic?.weight === 100 ||
    !facts.workload.keepsStable(release, desired);
  // During a promotion, first one side and then the other is meant to fall silent. So is a canary during an eviction.
  // At 0%, a route may be left as it is, so only the canary's endpoints tell.
  const inPlace =
    desired.traffic?.weight === 0 && !desired.traffic.mirror ? facts.routing?.serves : facts.routing?.feedsCanary;
  const withdrawn = desired.traffic !== undefined && inPlace === false;
  // With that, a Rollout could turn a required check off by starving it of data.
  const evades = noData === 'Pass' && required.includes(name);
  const waits = release.stage !== 'Stepping' || withdrawn || evades;
  return { noData: waits ? 'Wait' : noData, evidenceLimit, canaryAlone };
}

function unmeasured(now: Now, check: Check, { interval, evidenceLimit }: Plan): CheckStatus {
  const { name, source, dryRun } = check;
  const filled = filledFor(now, check, interval.as('seconds'));
  const threshold = check.kind === 'threshold' ? { min: check.min, max: check.max } : { max: evidenceLimit };
  const status = { name, source, dryRun, digest: digestOf(check), threshold, passes: 0, failures: 0 };
  return typeof filled === 'string'
    ? {
        ...status,
        query: queryOf(check),
        verdict: 'Pending',
        measurement: 'SourceError',
        message: `source error: ${filled}`,
      }
    : { ...status, query: queryOf(filled), verdict: 'Pending', message: 'not measured yet' };
}

/** One status for each check of the plan. `carried` picks what a check keeps of its earlier status. */
function statusesFor(now: Now, plan: Plan, carried: (earlier: CheckStatus) => Partial<CheckStatus>): CheckStatus[] {
  return plan.checks.map((check) => {
    const fresh = unmeasured(now, check, plan);
    const earlier = now.records.analysis?.checks.find((each) => each.digest === fresh.digest);
    const status = { ...fresh, ...(earlier && carried(earlier)), threshold: fresh.threshold };
    if (stepPositionOf(now.release).desired.traffic || !usesService(check))
      return status.verdict === 'Skipped' ? { ...fresh, logLikelihoods: status.logLikelihoods } : status;
    return { ...status, verdict: 'Skipped', message: 'this step has no canary Service' };
  });
}

/** Starts on the checks of a step whose traffic is in place. Only a comparison's evidence outlasts a step. */
export const startMeasuring: Task<Stepping> = (situation) => {
  const { facts, release, records } = situation;
  const plan = planFor(facts.rollout, release.step, facts.snapshot.presets);
  const { windowEnd, since: warm, sources = [], warmPods, checks: earlier = [] } = records.analysis ?? {};
  // A clock that was set back must not lead over the same requests again.
  const counted = [timestamp(facts.time.wall), warm, windowEnd, ...sources.map((each) => each.windowEnd)];
  const since = counted.filter(Boolean).sort().at(-1);
  const ofPods = earlier.filter(isOfPods);
  const checks = [...statusesFor(situation, plan, ({ logLikelihoods }) => ({ logLikelihoods })), ...ofPods];
  const analysis = { release: release.id, step: release.step, since, windowEnd: since, warmPods, checks };
  return { records: { analysis: withWarmUp(situation, plan, analysis) } };
};

/** Up to when a source has been read, in ms since the epoch. */
export function countedUpTo({ since = '', windowEnd, sources }: AnalysisStatus, name: SourceName): number {
  const end = name === undefined ? windowEnd : sources?.find((each) => each.name === name)?.windowEnd;
  return Math.max(Date.parse(since), Date.parse(end ?? since));
}

function withWindowEnd(analysis: AnalysisStatus, name: SourceName, end: number): AnalysisStatus {
  const windowEnd = timestamp(DateTime.fromMillis(end));
  if (name === undefined) return { ...analysis, windowEnd };
  const inUse = (other: string): boolean => other !== name && analysis.checks.some(({ source }) => source === other);
  return {
    ...analysis,
    sources: [...(analysis.sources ?? []).filter((each) => inUse(each.name)), { name, windowEnd }],
  };
}

function callId(analysis: AnalysisStatus, name: SourceName): string {
  const checks = analysis.checks.filter(({ source }) => source === name).map((each) => [each.digest, each.verdict]);
  return digest([analysis.release, analysis.step, name, countedUpTo(analysis, name), checks], 16);
}

/** The window's end and what was learnt from it go into one status, so no crash can count it twice. */
function withAnswer(now: Now, plan: Plan, analysis: AnalysisStatus, source: SourceName): AnalysisStatus {
  const answer = now.facts.snapshot.answers.get(callId(analysis, source));
  if (answer?.kind !== 'measure') return analysis;
  const checks = analysis.checks.map((status) => {
    const index = answer.checks.findIndex(({ name }) => name === status.name);
    const [check, reading] = [answer.checks[index], answer.readings[index]];
    if (!check || !reading) return status;
    return judge(check, { ...status, query: queryOf(check) }, reading, rulesFor(now, plan, check));
  });
  return withWindowEnd({ ...analysis, checks }, source, answer.end);
}

function askWhenDue(now: Now, plan: Plan, analysis: AnalysisStatus, name: SourceName): Result {
  const isOpen = (index: number): boolean => ['Pending', 'Passed'].includes(analysis.checks[index]?.verdict ?? '');
  const open = plan.checks.filter((check, index) => check.source === name && isOpen(index));
  if (open.length === 0) return {};
  const [source, wall] = [sourceOf(now.facts, name), now.facts.time.wall.toMillis()];
  const counted = countedUpTo(analysis, name);
  const left = dueAt(source, plan.interval, counted) - wall;
  if (left > 0) return { wakeUps: [Duration.fromMillis(left)] };
  const window = windowAt(source, plan.interval, wall, Date.parse(analysis.since ?? ''), counted);
  const checks = open
    .map((check) => filledFor(now, check, window.rangeSeconds))
    .filter((each) => typeof each !== 'string');
  const call: Measure = { kind: 'measure', source: name, ...window, checks };
  return checks.length > 0 ? { calls: [[callId(analysis, name), call]] } : {};
}

/** Takes in the latest windows, and asks for the next. Until a step is in place, the checks of the one before go on. */
export function measure(now: Now, stored: AnalysisStatus): Result {
  const plan = planFor(now.facts.rollout, stored.step, now.facts.snapshot.presets);
  const sources = [...new Set(plan.checks.map(({ source }) => source))];
  const current = { ...stored, checks: statusesFor(now, plan, (earlier) => earlier) };
  const answered = sources.reduce((analysis, source) => withAnswer(now, plan, analysis, source), current);
  const analysis = withWarmUp(now, plan, answered);
  const asked = sources.map((source) => askWhenDue(now, plan, analysis, source));
  return asked.reduce(merge, { records: { analysis } });
}
