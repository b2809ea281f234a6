import type { Check, Selectors, Threshold } from '../analysis/checks.js';
import { checksAt, digestOf, intervalAt } from '../analysis/plan.js';
import { forStableSide } from '../analysis/presets.js';
import { filledIn, queryOf, type Reading } from '../analysis/reading.js';
import { isBucket, placeholdersIn, termsOf } from '../analysis/template.js';
import { windowAt, type Window } from '../analysis/windows.js';
import type { CheckRun } from '../api/analysis.js';
import { CHECK } from '../api/keys.js';
import { exitOf, running } from '../api/release.js';
import { stepsOf } from '../api/rollout.js';
import { digest } from '../objects/json.js';
import type { Measure } from './external-calls.js';
import type { Facts } from './facts.js';
import { sidesOf, sourceOf } from './measuring.js';

// The controller's part of `sluice check`. It runs only the Rollout's own queries, as that Rollout, so whoever may
// annotate it reaches nothing that they could not reach by editing it.

const MAX_QUERIES = 40;
const MAX_ID_LENGTH = 64;
/** A comparison's counters are summed over this, which holds two samples at any usual scrape interval. */
const COUNTED_RANGE = '5m';

type Entry = CheckRun['queries'][number];

interface Query {
  check: Threshold;
  step: number;
  /** What it means that there is no series, where that is no plain error. */
  ifEmpty?: Pick<Entry, 'error' | 'note' | 'value'>;
}

function metricOf(selector: string): string {
  return (/^\s*([\w:]+)/.exec(selector) ?? /\b__name__\s*=\s*"([\w:]+)"/.exec(selector))?.[1] ?? selector;
}

function metricsOf({ requests, errors, good = '' }: Selectors): string[] {
  return [...new Set([requests, ...termsOf(errors ?? good)].map(metricOf))];
}

function ifNoErrors(selector: string, requests: string): Query['ifEmpty'] {
  return metricOf(selector) === metricOf(requests)
    ? { value: 0, note: 'no series yet, as is usual until a request fails' }
    : { error: 'no series. Unless it appears with the first failure, every canary would pass' };
}

function queriesOf(check: Check, step: number): Query[] {
  if (check.kind === 'threshold') return [{ check: { ...check, query: forStableSide(check.query) }, step }];
  const { name, source, minPasses, failureLimit, stable, canary } = check;
  const ask = (query: string, ifEmpty?: Query['ifEmpty']): Query => {
    return { check: { kind: 'threshold', name, source, minPasses, failureLimit, query }, step, ifEmpty };
  };
  // The line break ends a comment.
  const sum = (selector: string, ifEmpty?: Query['ifEmpty']): Query =>
    ask(`sum(increase(${selector}${selector.includes('#') ? '\n' : ''}[${COUNTED_RANGE}]))`, ifEmpty);
  const noBucket = { error: "no series. The bound must be that of one of the histogram's buckets" };
  const counted = stable.errors
    ? termsOf(stable.errors).map((term) => sum(term, ifNoErrors(term, stable.requests)))
    : termsOf(stable.good ?? '').map((term) => sum(term, isBucket(term) ? noBucket : undefined));
  // There may be no canary to ask about, so of its own selectors only the metrics' names can be tried.
  const untried = metricsOf(canary).filter((each) => /^[\w:]+$/.test(each) && !metricsOf(stable).includes(each));
  return [sum(stable.requests), ...counted, ...untried.map((each) => ask(`count(${each})`))];
}

/** Of every step, each once. */
function allQueries({ rollout, snapshot }: Facts): Query[] {
  const byDigest = new Map<string, Query[]>();
  for (let step = 1; step <= stepsOf(rollout).length; step++) {
    for (const check of checksAt(rollout, step, snapshot.presets))
      if (check.kind !== 'pods' && !byDigest.has(digestOf(check)))
        byDigest.set(digestOf(check), queriesOf(check, step));
  }
  return [...byDigest.values()].flat();
}

function resultOf({ check: { min = -Infinity, max = Infinity }, ifEmpty }: Query, reading: Reading): Partial<Entry> {
  if (reading.kind === 'noData') return ifEmpty ?? { error: `no data: ${reading.detail}` };
  if (reading.kind !== 'value') return { error: 'detail' in reading ? reading.detail : undefined };
  const { value, warnings = [] } = reading;
  const miss = value > max ? `above the maximum of ${max}` : value < min ? `below the minimum of ${min}` : [];
  const notes = [miss, warnings].flat();
  return { value, note: notes.length > 0 ? notes.join('; ') : undefined };
}

function filledForStable(facts: Facts, check: Threshold, { rangeSeconds }: Window): Check | string {
  const release = running(facts.stored.release);
  const promoted = !release || (exitOf(release) === 'Success' && !facts.held);
  const stablePodHash = (promoted ? undefined : release.stablePodHash) ?? facts.workload.apparentStable;
  if (stablePodHash === undefined && placeholdersIn(check.query).includes('revision'))
    return `${facts.workload.resource} has no stable revision to ask about`;
  const { stable } = sidesOf(facts, { stablePodHash });
  return filledIn(check, sourceOf(facts, check.source).language, { canary: stable, stable }, rangeSeconds);
}

/** The entry is unset until the query has been answered. An answer is kept only for as long as it is asked for. */
function run(facts: Facts, id: string, query: Query): { entry?: Entry; calls: [string, Measure][] } {
  const { check, step } = query;
  const { name, source } = check;
  const window = windowAt(sourceOf(facts, source), intervalAt(facts.rollout, step), facts.time.wall.toMillis());
  const filled = filledForStable(facts, check, window);
  if (typeof filled === 'string')
    return { entry: { check: name, source, query: check.query, error: filled }, calls: [] };
  const callId = digest([CHECK, id, filled], 16);
  const answer = facts.snapshot.answers.get(callId);
  const reading = answer?.kind === 'measure' ? answer.readings[0] : undefined;
  return {
    entry: reading && { check: name, source, query: queryOf(filled), ...resultOf(query, reading) },
    calls: [[callId, { kind: 'measure', source, ...window, checks: [filled] }]],
  };
}

/** The answer to the Rollout's request, if it has one. Until every query has been answered, there are only calls. */
export function answerCheckRequest(facts: Facts): { checkRun?: CheckRun; calls?: [string, Measure][] } {
  const { rollout, invalid, snapshot } = facts;
  const id = rollout.metadata.annotations?.[CHECK]?.slice(0, MAX_ID_LENGTH);
  if (id === undefined) return {};
  if (rollout.status?.checkRun?.id === id) return { checkRun: rollout.status.checkRun };
  const problem = invalid ?? snapshot.unreadable;
  if (problem) return { checkRun: { id, error: problem.message, queries: [] } };
  const all = allQueries(facts);
  const runs = all.slice(0, MAX_QUERIES).map((query) => run(facts, id, query));
  // One at a time, so that a stream of requests leaves no backlog behind.
  const next = runs.findIndex(({ entry }) => !entry);
  if (next >= 0) return { calls: runs.slice(0, next + 1).flatMap(({ calls }) => calls) };
  const queries = runs.flatMap(({ entry }) => entry ?? []);
  const error =
    all.length > MAX_QUERIES ? `only the first ${MAX_QUERIES} of ${all.length} queries were run` : undefined;
  return { checkRun: { id, error, queries } };
}
