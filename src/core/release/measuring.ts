import { DateTime } from 'luxon';
import { usesService, type Check } from '../analysis/checks.js';
import { judge, type Rules } from '../analysis/judge.js';
import { digestOf, planFor, type Plan } from '../analysis/plan.js';
import { filledIn, queryOf, type Sides } from '../analysis/reading.js';
import type { AnalysisStatus, CheckStatus } from '../api/analysis.js';
import type { Position } from '../api/status.js';
import { timestamp } from '../effects/time.js';
import { digest } from '../objects/json.js';
import type { Context } from './context.js';

/** After a long outage of the controller, older samples are left out, so that the answer stays small. */
const LONGEST_CATCH_UP_MS = 600_000;

function sidesOf({ rollout, routing }: Context, { podHash = '', stableRevision = '' }: Position): Sides {
  const common = { namespace: rollout.metadata.namespace ?? '', workload: rollout.spec.workloadRef.name };
  const service = (side: keyof Sides): string => routing?.splits[0]?.sides[side] ?? '';
  return {
    canary: { ...common, revision: podHash, service: service('canary') },
    stable: { ...common, revision: stableRevision, service: service('stable') },
  };
}

function rulesFor(context: Context, position: Position, { noData, evidenceLimit }: Plan): Rules {
  const { workload } = context;
  const canaryAlone = position.traffic?.weight === 100 || !workload.keepsStable(position, position.replicas);
  // During a promotion, first one side and then the other is meant to fall silent.
  return { noData: position.exit ? 'Wait' : noData, evidenceLimit, canaryAlone };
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
function statusesFor(
  context: Context,
  position: Position,
  plan: Plan,
  carried: (earlier: CheckStatus) => Partial<CheckStatus>,
): CheckStatus[] {
  const sides = sidesOf(context, position);
  return plan.checks.map((check) => {
    const fresh = unmeasured(check, sides, plan);
    const earlier = context.analysis?.checks.find((each) => each.digest === fresh.digest);
    const status = { ...fresh, ...(earlier && carried(earlier)), threshold: fresh.threshold };
    if (position.traffic || !usesService(check))
      return status.verdict === 'Skipped' ? { ...fresh, logLikelihoods: status.logLikelihoods } : status;
    return { ...status, verdict: 'Skipped', message: 'this step has no canary Service' };
  });
}

/** Starts on the checks of a step whose traffic is in place. Only a comparison's evidence outlasts a step. */
export function startMeasuring(context: Context, position: Position): void {
  const plan = planFor(context.rollout, position.step, context.snapshot.presets);
  const now = timestamp(context.time.wall);
  const counted = context.analysis?.windowEnd ?? now;
  const checks = statusesFor(context, position, plan, ({ logLikelihoods }) => ({ logLikelihoods }));
  // A clock that was set back must not lead over the same requests again.
  const since = counted > now ? counted : now;
  context.analysis = { release: position.id, step: position.step, since, windowEnd: since, checks };
}

function probeId({ release, step, windowEnd, checks }: AnalysisStatus): string {
  return digest([release, step, windowEnd, checks.map((check) => [check.digest, check.verdict])], 16);
}

/** The window's end and what was learnt from it go into one status, so no crash can count it twice. */
function takeAnswer(context: Context, position: Position, plan: Plan, analysis: AnalysisStatus): void {
  const answer = context.snapshot.answers.get(probeId(analysis));
  if (answer?.kind !== 'measure') return;
  const rules = rulesFor(context, position, plan);
  analysis.windowEnd = timestamp(DateTime.fromMillis(answer.end));
  analysis.checks = analysis.checks.map((status) => {
    const index = answer.checks.findIndex(({ name }) => name === status.name);
    const [check, reading] = [answer.checks[index], answer.readings[index]];
    return check && reading ? judge(check, { ...status, query: queryOf(check) }, reading, rules) : status;
  });
}

function askWhenDue(context: Context, position: Position, plan: Plan, analysis: AnalysisStatus): void {
  const open = plan.checks.filter((_check, index) =>
    ['Pending', 'Passed'].includes(analysis.checks[index]?.verdict ?? ''),
  );
  if (open.length === 0) return;
  const { interval, delay } = plan;
  const end = context.time.wall.minus(delay);
  const counted = DateTime.fromISO(analysis.windowEnd);
  const left = counted.plus(interval).diff(end);
  if (left.toMillis() > 0) {
    context.wakeUps.push(left);
    return;
  }
  // Two intervals hold the two samples that a rate needs. Further back than the step, another revision may have run.
  const sinceStep = end.diff(DateTime.fromISO(analysis.since)).as('seconds');
  const range = Math.floor(Math.min(2 * interval.as('seconds'), sinceStep));
  const sides = sidesOf(context, position);
  context.probes.set(probeId(analysis), {
    kind: 'measure',
    start: Math.max(counted.toMillis(), end.minus(interval).toMillis() - LONGEST_CATCH_UP_MS),
    end: end.toMillis(),
    checks: open.map((check) => filledIn(check, sides, range)),
  });
}

/** Takes in the latest window, and asks for the next. Until a step is in place, the checks of the one before go on. */
export function measure(context: Context, position: Position, analysis: AnalysisStatus): void {
  const plan = planFor(context.rollout, analysis.step, context.snapshot.presets);
  analysis.checks = statusesFor(context, position, plan, (earlier) => earlier);
  takeAnswer(context, position, plan, analysis);
  askWhenDue(context, position, plan, analysis);
}
