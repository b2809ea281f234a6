import type { Match, RoutingSpec, Step } from '../../../core/api/spec.js';
import { PARTITION_PERCENT_LIMIT } from '../../../core/api/validate-steps.js';
import type { Style } from '../../../core/api/workload-kinds.js';
import type { Conversion } from '../conversion.js';
import { causeWithin } from '../draft.js';
import { Unconvertible, type Field } from '../field.js';
import { conditionsOf, trafficLimit } from '../matches.js';
import type { Router } from './routers/router.js';

/** One of Sluice's 50 is kept for a whole last step. */
const MAX_STEPS = 49;
/** What Flagger runs where it has no weights to go by. */
const DEFAULT_ITERATIONS = 10;

export interface Rounds {
  step: Step;
  /** How many of Flagger's intervals it lasts. */
  rounds: number;
}

export interface Schedule {
  style: Style;
  steps: Rounds[];
  /** Set if the users who were to try the canary will not reach it. */
  lost?: { field: Field; cause: string };
}

function weightsOf(analysis: Field): number[] {
  const listed = analysis
    .get('stepWeights')
    .items()
    .map((each) => each.integer(1, 100) ?? each.refuse('is required'));
  const [step, max = 100] = [analysis.get('stepWeight').positive(100), analysis.get('maxWeight').positive(100)];
  if (listed.length > 0 || !step) return listed;
  // The last one may lie past the maximum.
  return Array.from({ length: Math.ceil(max / step) }, (_, index) => Math.min(100, step * (index + 1)));
}

function weighted(conversion: Conversion, analysis: Field, weights: number[]): Rounds[] {
  const rounds = Math.ceil(weights.length / (MAX_STEPS - 1));
  if (rounds > 1)
    conversion.warn(
      analysis,
      `has ${weights.length} weights, more than a Rollout has steps. Some are skipped, and the others last longer`,
    );
  const kept = weights.filter((_, index) => index % rounds === 0 || index === weights.length - 1);
  return kept.map((weight, index) => ({
    step: { replicas: `${Math.max(...kept.slice(0, index + 1))}%`, traffic: `${weight}%` },
    rounds,
  }));
}

/** Leaves out a whole match rather than one of its conditions, which would let more users through. */
function matchesOf(conversion: Conversion, field: Field, router: Router | undefined, routings: RoutingSpec[]): Match[] {
  const matches: Match[] = [];
  for (const entry of field.items()) {
    const failure = conversion.attempt(() => {
      const other = entry.keys().find((key) => key !== 'headers' && key !== 'queryParams');
      if (other ?? entry.keys().length === 0)
        entry.refuse(`has ${other ?? 'no condition'}, and a step matches by headers and queryParams`);
      const headers = conditionsOf(entry.get('headers'))?.map((each) => router?.header?.(each) ?? each);
      const match = { headers, queryParams: conditionsOf(entry.get('queryParams')) };
      const limit = trafficLimit(routings, { matches: [...matches, match] });
      if (limit) entry.refuse(`cannot be applied: ${limit}`);
      matches.push(entry.becomes(match));
    });
    if (!(failure instanceof Unconvertible)) continue;
    entry.take();
    conversion.warn(entry, `is left out: ${causeWithin(entry, failure)}`);
  }
  return matches;
}

function mirrorOf(conversion: Conversion, analysis: Field, routings: RoutingSpec[]): string | undefined {
  const [field, mirror = 100] = [analysis.get('mirror'), analysis.get('mirrorWeight').positive(100)];
  if (!field.flag()) return undefined;
  const limit = trafficLimit(routings, { weight: 0, mirror });
  if (limit) conversion.warn(field, `is left out: ${limit}`);
  return limit ? undefined : `${mirror}%`;
}

export function scheduleOf(
  conversion: Conversion,
  analysis: Field,
  router: Router | undefined,
  routings: RoutingSpec[],
): Schedule {
  const [weights, iterations] = [weightsOf(analysis), analysis.get('iterations').positive()];
  const [match, mirror] = [analysis.get('match'), mirrorOf(conversion, analysis, routings)];
  const matches = matchesOf(conversion, match, router, routings);
  const rounds = iterations ?? (weights.length || DEFAULT_ITERATIONS);
  if (matches.length > 0) return { style: 'canary', steps: [{ step: { replicas: '100%', matches }, rounds }] };
  const isByMatch = match.items().length > 0;
  if (router?.route && weights.length > 0 && !iterations && !isByMatch) {
    const steps = weighted(conversion, analysis, weights);
    const first = mirror && { step: { replicas: steps[0]?.step.replicas, mirror }, rounds: 1 };
    return { style: 'canary', steps: first ? [first, ...steps] : steps };
  }
  if (mirror && !isByMatch) return { style: 'canary', steps: [{ step: { replicas: '100%', mirror }, rounds }] };
  const lost = isByMatch
    ? { field: match, cause: 'none of its entries is left, so the new pods get no traffic until the promotion' }
    : undefined;
  return { style: 'blueGreen', steps: [{ step: { replicas: '100%', traffic: '0%' }, rounds }], lost };
}

/** A DaemonSet has one pod on a node, so its steps replace pods, and must leave enough for the stable side's traffic. */
export function forDaemonSet(conversion: Conversion, target: Field, schedule: Schedule): Schedule {
  if (schedule.style === 'blueGreen')
    target.refuse('is a DaemonSet, which Sluice can release only by weights or matches');
  conversion.warn(
    target,
    `is a DaemonSet, so the steps replace up to ${PARTITION_PERCENT_LIMIT}% of its pods, and an abort needs a revert`,
  );
  for (const { step } of schedule.steps)
    step.replicas = `${Math.min(PARTITION_PERCENT_LIMIT, Number.parseInt(String(step.replicas), 10))}%`;
  return { ...schedule, style: 'partition' };
}
