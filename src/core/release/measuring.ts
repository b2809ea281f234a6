import { DateTime } from 'luxon';
import { usesService, type Check } from '../analysis/checks.js';
import { judge, type Rules } from '../analysis/judge.js';
import { digestOf, planFor, type Plan } from '../analysis/plan.js';
import { filledIn, queryOf, type Sides } from '../analysis/reading.js';
import type { AnalysisStatus, CheckStatus } from '../api/analysis.js';
import { stepPositionOf, type Release, type Stepping } from '../api/release.js';
import { timestamp } from '../effects/time.js';
import { digest } from '../objects/json.js';
import type { Measure } from './external-calls.js';
import type { Result, Situation, Task } from './task.js';

/** After a long outage of the controller, older samples are left out, so that the answer stays small. */
const LONGEST_CATCH_UP_MS = 600_000;

type Now = Situation<Release>;

function sidesOf({ facts: { rollout, routing }, release }: Now): Sides {
  const common = { namespace: rollout.metadata.namespace ?? '', workload: rollout.spec.workloadRef.name };
  const service = (side: keyof Sides): string => routing?.splits[0]?.sides[side] ?? '';
  return {
    canary: { ...common, revision: release.podHash ?? '', service: service('canary') },
    stable: { ...common, revision: release.stablePodHash ?? '', service: service('stable') },
  };
}

function rulesFor({ facts, release }: Now, { noData, evidenceLimit }: Plan): Rules {
  const { desired } = stepPositionOf(release);
  const canaryAlone =
    facts.routing?.canaryWeight === 100 ||
    desired.traffic?.weight === 100 ||
    !facts.workload.keepsStable(release, desired);
  // During a promotion, first one side and then the other is meant to fall silent. So is a canary during an eviction.
  // At 0%, a route may be left as it is, so only the canary's endpoints tell.
  const inPlace = desired.traffic?.weight === 0 ? facts.routing?.serves : facts.routing?.feedsCanary;
  const withdrawn = desired.traffic !== undefined && inPlace === false;
  return { noData: release.stage === 'Stepping' && !withdrawn ? noData : 'Wait', evidenceLimit, canaryAlone };
}

function unmeasured(check: Check, sides: Sides, { interval, evidenceLimit }: Plan): CheckStatus {
  return {
    name: check.name,
    digest: digestOf(check),
    query: queryOf(filledIn(check, sides, interval.as('seconds'))),
    threshold: check.kind === 'threshold' ? { min: check.min, max: check.max } : { max: evidenceLimit },
    verdict: 'Pending',
    message: 'not measured yet',
    passes: 0,
    failures: 0,
  };
}

/** One status for each check of the plan. `carried` picks what a check keeps of its earlier status. */
function statusesFor(now: Now, plan: Plan, carried: (earlier: CheckStatus) => Partial<CheckStatus>): CheckStatus[] {
  const sides = sidesOf(now);
  return plan.checks.map((check) => {
    const fresh = unmeasured(check, sides, plan);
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
  const now = timestamp(facts.time.wall);
  const counted = records.analysis?.windowEnd ?? now;
  const checks = statusesFor(situation, plan, ({ logLikelihoods }) => ({ logLikelihoods }));
  // A clock that was set back must not lead over the same requests again.
  const since = counted > now ? counted : now;
  return { records: { analysis: { release: release.id, step: release.step, since, windowEnd: since, checks } } };
};

function callId({ release, step, windowEnd, checks }: AnalysisStatus): string {
  return digest([release, step, windowEnd, checks.map((check) => [check.digest, check.verdict])], 16);
}

/** The window's end and what was learnt from it go into one status, so no crash can count it twice. */
function withAnswer(now: Now, plan: Plan, analysis: AnalysisStatus): AnalysisStatus {
  const answer = now.facts.snapshot.answers.get(callId(analysis));
  if (answer?.kind !== 'measure') return analysis;
  const rules = rulesFor(now, plan);
  const checks = analysis.checks.map((status) => {
    const index = answer.checks.findIndex(({ name }) => name === status.name);
    const [check, reading] = [answer.checks[index], answer.readings[index]];
    return check && reading ? judge(check, { ...status, query: queryOf(check) }, reading, rules) : status;
  });
  return { ...analysis, windowEnd: timestamp(DateTime.fromMillis(answer.end)), checks };
}

function askWhenDue(now: Now, { checks, interval, delay }: Plan, analysis: AnalysisStatus): Result {
  const open = checks.filter((_check, index) => ['Pending', 'Passed'].includes(analysis.checks[index]?.verdict ?? ''));
  if (open.length === 0) return {};
  const end = now.facts.time.wall.minus(delay);
  const counted = DateTime.fromISO(analysis.windowEnd);
  const left = counted.plus(interval).diff(end);
  if (left.toMillis() > 0) return { wakeUps: [left] };
  // Two intervals hold the two samples that a rate needs. Further back than the step, another revision may have run.
  const sinceStep = end.diff(DateTime.fromISO(analysis.since)).as('seconds');
  const range = Math.floor(Math.min(2 * interval.as('seconds'), sinceStep));
  const sides = sidesOf(now);
  const call: Measure = {
    kind: 'measure',
    start: Math.max(counted.toMillis(), end.minus(interval).toMillis() - LONGEST_CATCH_UP_MS),
    end: end.toMillis(),
    rangeSeconds: range,
    checks: open.map((check) => filledIn(check, sides, range)),
  };
  return { calls: [[callId(analysis), call]] };
}

/** Takes in the latest window, and asks for the next. Until a step is in place, the checks of the one before go on. */
export function measure(now: Now, stored: AnalysisStatus): Result {
  const { presets, sources, rollout } = now.facts.snapshot;
  const source = sources?.find(undefined, rollout.metadata.namespace ?? '');
  const plan = planFor(rollout, stored.step, presets, typeof source === 'object' ? source.delaySeconds : 0);
  const analysis = withAnswer(now, plan, { ...stored, checks: statusesFor(now, plan, (earlier) => earlier) });
  return { ...askWhenDue(now, plan, analysis), records: { analysis } };
}
