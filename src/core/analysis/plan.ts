import { Duration } from 'luxon';
import type { Presets } from '../api/analysis.js';
import { stepsOf, type Rollout } from '../api/rollout.js';
import { digest } from '../objects/json.js';
import { memoized } from '../objects/memo.js';
import { analysisAt, requiredChecks, resolve, type Check, type PodCheck } from './checks.js';
import type { Rules } from './judge.js';
import { ALPHA } from './sequential.js';

/** What a step measures, and how. */
export interface Plan extends Pick<Rules, 'noData' | 'evidenceLimit'> {
  /** Those that read a source. */
  checks: Check[];
  /** The names of those that a policy requires. */
  required: string[];
  interval: Duration;
  warmUp: Duration;
}

export function digestOf(check: Check | PodCheck): string {
  return digest(check, 10);
}

export function checksAt(rollout: Rollout, step: number, presets: Presets): (Check | PodCheck)[] {
  return analysisAt(rollout, step).checks.map((spec) => resolve(spec, presets));
}

export function intervalAt(rollout: Rollout, step: number): Duration {
  return Duration.fromObject({ seconds: analysisAt(rollout, step).intervalSeconds ?? 30 });
}

/** How many comparisons share ALPHA. One that the step before also has keeps its evidence, and so counts once. */
function countComparisons(rollout: Rollout, presets: Presets): number {
  const bySteps = stepsOf(rollout).map((_step, index) =>
    checksAt(rollout, index + 1, presets)
      .filter(({ kind, dryRun }) => kind === 'comparison' && !dryRun)
      .map(digestOf),
  );
  return bySteps.flatMap((digests, index) => digests.filter((each) => !bySteps[index - 1]?.includes(each))).length;
}

/** A decision asks several times, and a spec can have 500 checks. */
const comparisonsIn = memoized((rollout: Rollout) =>
  memoized((presets: Presets) => countComparisons(rollout, presets)),
);

export function planFor(rollout: Rollout, step: number, presets: Presets): Plan {
  const { noData = 'Wait', initialDelaySeconds = 0 } = analysisAt(rollout, step);
  return {
    checks: checksAt(rollout, step, presets).filter((check) => check.kind !== 'pods'),
    required: requiredChecks(rollout).map((spec) => resolve(spec, presets).name),
    interval: intervalAt(rollout, step),
    warmUp: Duration.fromObject({ seconds: initialDelaySeconds }),
    noData,
    evidenceLimit: Math.round(Math.max(1, comparisonsIn(rollout)(presets)) / ALPHA),
  };
}
