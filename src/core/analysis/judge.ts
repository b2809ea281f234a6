import type { Analysis, CheckStatus, Counts } from '../api/analysis.js';
import type { Check, Comparison, Threshold } from './checks.js';
import type { Reading } from './reading.js';
import { addWindow, evidenceAbove, evidenceOf, NO_EVIDENCE } from './sequential.js';
import { isBucket } from './template.js';

export interface Rules {
  noData: NonNullable<Analysis['noData']>;
  /** The evidence at which a comparison fails. */
  evidenceLimit: number;
  /** Whether the step leaves the stable side no traffic to compare with. */
  canaryAlone: boolean;
}

const CANARY = 'the canary ';
const NO_COUNTS: Counts = { requests: 0, errors: 0 };

function rounded(value: number, digits = 4): string {
  return String(Number(value.toPrecision(digits)));
}

function sum(total: Counts | undefined, { requests, errors }: Counts): Counts {
  return { requests: (total?.requests ?? 0) + requests, errors: (total?.errors ?? 0) + errors };
}

function errorRate({ requests, errors }: Counts): string {
  return `${rounded((100 * errors) / Math.max(requests, 1), 3)}%`;
}

function describeRates(check: Comparison, canary: Counts, stable: Counts): string {
  const against = stable.requests > 0 ? `, against ${errorRate(stable)} on stable` : '';
  const verb = isBucket(check.canary.good) ? 'was too slow for' : 'failed';
  return `${CANARY}${verb} ${errorRate(canary)} of ${Math.round(canary.requests)} requests${against}`;
}

/** Why a check has failed, as a clause about the revision that is called `name`. */
export function describeFailure({ name: check, message }: CheckStatus, name: string): string {
  return message.startsWith(CANARY)
    ? `${name} ${message.slice(CANARY.length)} (check ${check})`
    : `${name} failed check ${check}: ${message}`;
}

/** Counts one more pass or failure in a row, and gives the verdict that follows. */
function withResult(check: Check, status: CheckStatus, passed: boolean, what: string): CheckStatus {
  const passes = passed ? status.passes + 1 : 0;
  const failures = passed ? 0 : status.failures + 1;
  const verdict = failures > check.failureLimit ? 'Failed' : passes >= check.minPasses ? 'Passed' : 'Pending';
  const count = passed
    ? `${Math.min(passes, check.minPasses)} of ${check.minPasses} passes`
    : `failure ${failures} in a row, with ${check.failureLimit} tolerated`;
  return { ...status, passes, failures, verdict, message: `${what} (${count})` };
}

function judgeValue(check: Threshold, status: CheckStatus, value: number): CheckStatus {
  const { min = -Infinity, max = Infinity } = check;
  const passed = value >= min && value <= max;
  const miss =
    value > max
      ? `${rounded(value - max)} above the maximum of ${max}`
      : `${rounded(min - value)} below the minimum of ${min}`;
  const what = `${rounded(value)} is ${passed ? 'within bounds' : miss}`;
  return withResult(check, { ...status, value, measurement: passed ? 'Pass' : 'Fail' }, passed, what);
}

function judgeNoData(check: Check, status: CheckStatus, detail: string, { noData }: Rules): CheckStatus {
  const message = `no data: ${detail}`;
  const noted: CheckStatus = { ...status, measurement: 'NoData', message };
  return noData === 'Wait' ? noted : withResult(check, noted, noData === 'Pass', message);
}

/** Judges a comparison by its totals so far. A rate that is over the ceiling, but may be so by chance, neither passes nor fails. */
function judgeTotals(check: Comparison, status: CheckStatus, { evidenceLimit }: Rules): CheckStatus {
  const { canary = NO_COUNTS, stable = NO_COUNTS, logLikelihoods = NO_EVIDENCE } = status;
  const { minRequests, maxErrorRate = 1 } = check;
  const value = evidenceOf(logLikelihoods);
  const rates = describeRates(check, canary, stable);
  const withVerdict = (verdict: CheckStatus['verdict'], more: string): CheckStatus => {
    const measurement = verdict === 'Failed' ? 'Fail' : 'Pass';
    return { ...status, value, verdict, measurement, passes: 0, failures: 0, message: rates + more };
  };
  if (value >= evidenceLimit) return withVerdict('Failed', '');
  if (canary.errors > maxErrorRate * canary.requests) {
    const above = `, and over the ceiling of ${rounded(100 * maxErrorRate)}%`;
    if (evidenceAbove(canary, maxErrorRate) >= evidenceLimit) return withVerdict('Failed', above);
    return { ...withVerdict('Pending', `${above}, though perhaps by chance`), measurement: 'Fail' };
  }
  return canary.requests >= minRequests
    ? withVerdict('Passed', '')
    : withVerdict('Pending', `; the canary needs ${minRequests}`);
}

function judgeCounts(
  check: Comparison,
  status: CheckStatus,
  { canary, stable }: Record<'canary' | 'stable', Counts>,
  rules: Rules,
): CheckStatus {
  if (canary.requests === 0) return judgeNoData(check, status, 'the canary had no request', rules);
  const { logLikelihoods = NO_EVIDENCE } = status;
  const comparable = stable.requests > 0;
  const added: CheckStatus = {
    ...status,
    canary: sum(status.canary, canary),
    stable: sum(status.stable, stable),
    logLikelihoods: comparable ? addWindow(logLikelihoods, canary, stable, check.toleratedRatio) : logLikelihoods,
  };
  const judged = judgeTotals(check, added, rules);
  // With nothing to compare it with, a window can still break the ceiling, but it does not count towards passing.
  if (comparable || rules.canaryAlone || judged.verdict === 'Failed') return judged;
  return judgeNoData(check, status, 'the stable side had no request', rules);
}

function judgeReading(check: Check, status: CheckStatus, reading: Reading, rules: Rules): CheckStatus {
  switch (reading.kind) {
    case 'sourceError':
      return { ...status, measurement: 'SourceError', message: `source error: ${reading.detail}` };
    case 'noData':
      return judgeNoData(check, status, reading.detail, rules);
    case 'value':
      return check.kind === 'threshold' ? judgeValue(check, status, reading.value) : status;
    case 'counts':
      return check.kind === 'comparison' ? judgeCounts(check, status, reading, rules) : status;
  }
}

/** The status of a check after one more reading. */
export function judge(check: Check, status: CheckStatus, reading: Reading, rules: Rules): CheckStatus {
  const judged = judgeReading(check, status, reading, rules);
  const { warnings } = reading;
  return warnings
    ? { ...judged, message: `${judged.message}; ${check.source ?? 'Prometheus'} warns: ${warnings.join('; ')}` }
    : judged;
}
