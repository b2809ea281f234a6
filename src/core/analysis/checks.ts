import type { Analysis, CheckSpec, Presets } from '../api/analysis.js';
import { requirementPath } from '../api/policy.js';
import { withRequired } from '../api/requirements.js';
import { stepsOf, strategyOf, strategyPath, type Rollout } from '../api/rollout.js';
import { placeholdersIn } from './template.js';

/** Exactly one of `errors` and `good` is set. */
export interface Selectors {
  requests: string;
  errors?: string;
  good?: string;
}

interface CheckBase {
  name: string;
  dryRun?: true;
}

interface MetricCheck extends CheckBase {
  source?: string;
  minPasses: number;
  failureLimit: number;
}

export interface Threshold extends MetricCheck {
  kind: 'threshold';
  query: string;
  min?: number;
  max?: number;
}

export interface Comparison extends MetricCheck {
  kind: 'comparison';
  canary: Selectors;
  stable: Selectors;
  minRequests: number;
  toleratedRatio: number;
  maxErrorRate?: number;
}

export interface PodCheck extends CheckBase {
  kind: 'pods';
  maxRestarts: number;
}

/** A check that reads a source, with its preset and its defaults filled in. */
export type Check = Threshold | Comparison;

const BUCKET_BOUND = /\ble="\{\{(seconds|milliseconds)\}\}"/g;

export function takesSeconds({ compare }: CheckSpec): boolean {
  return [compare?.good, compare?.stable?.good].some((good) => good?.match(BUCKET_BOUND));
}

/** Client libraries and servers differ on whether a whole bound is spelt 1 or 1.0. */
function withBound<S extends Pick<Selectors, 'good'>>(selectors: S, seconds: number): S {
  const good = selectors.good?.replace(BUCKET_BOUND, (_matcher, unit) => {
    const bound = Number((unit === 'seconds' ? seconds : 1000 * seconds).toPrecision(12));
    return Number.isInteger(bound) ? `le=~"${bound}([.]0)?"` : `le="${bound}"`;
  });
  return { ...selectors, good };
}

export function withPreset(spec: CheckSpec, presets: Presets): CheckSpec {
  const preset = presets.get(spec.preset ?? '');
  const compare = (preset?.compare ?? spec.compare) && { ...preset?.compare, ...spec.compare };
  return { name: spec.preset, ...preset, ...spec, compare };
}

/** The check with `seconds` put into its buckets' bounds. */
export function withSeconds(check: CheckSpec): CheckSpec {
  const { compare, seconds } = check;
  if (!compare || seconds === undefined) return check;
  return {
    ...check,
    compare: { ...withBound(compare, seconds), stable: compare.stable && withBound(compare.stable, seconds) },
  };
}

/** For a check that validation accepts. Its digest is stored, so a field that it does not use stays unset. */
export function resolve(spec: CheckSpec, presets: Presets): Check | PodCheck {
  const check = withSeconds(withPreset(spec, presets));
  const { name = '', source, minPasses = 3, failureLimit = 2, query = '', min, max, compare, pods } = check;
  const dryRun = check.dryRun === true || undefined;
  if (pods) return { kind: 'pods', name, dryRun, maxRestarts: pods.maxRestarts ?? 0 };
  const base = { name, dryRun, source, minPasses, failureLimit };
  if (!compare) return { kind: 'threshold', ...base, query, min, max };
  const { requests = '', errors, good, minRequests = 200, toleratedRatio = 1.5, maxErrorRate } = compare;
  const canary = { requests, errors, good };
  const stable = compare.stable ?? canary;
  return { kind: 'comparison', ...base, canary, stable, minRequests, toleratedRatio, maxErrorRate };
}

export function usesService(check: Check | PodCheck): boolean {
  if (check.kind === 'pods') return false;
  const { requests, errors = '', good = '' } = check.kind === 'threshold' ? { requests: check.query } : check.canary;
  return [requests, errors, good].flatMap(placeholdersIn).includes('service');
}

/** The analysis of a step, counted from 1, with the checks that policies require. */
export function analysisAt(rollout: Rollout, step: number): Analysis {
  const own = stepsOf(rollout)[step - 1]?.analysis ?? strategyOf(rollout).analysis ?? { checks: [] };
  return rollout.inForce ? { ...own, checks: withRequired(own.checks, requiredChecks(rollout)) } : own;
}

export function requiredChecks({ inForce }: Rollout): CheckSpec[] {
  return inForce?.checks.map(({ item }) => item) ?? [];
}

interface CheckList {
  at: string;
  checks: { check: CheckSpec; at: string }[];
}

/** Every list of checks in the spec or required of it, with the paths of the list and of each check. */
export function checkLists(rollout: Rollout): CheckList[] {
  const path = strategyPath(rollout);
  const steps = stepsOf(rollout).map(({ analysis }, index) => ({ at: `${path}.steps[${index}]`, analysis }));
  const own = [{ at: path, analysis: strategyOf(rollout).analysis }, ...steps].map(({ at, analysis }) => ({
    at: `${at}.analysis.checks`,
    checks: (analysis?.checks ?? []).map((check, index) => ({ check, at: `${at}.analysis.checks[${index}]` })),
  }));
  const required = (rollout.inForce?.checks ?? []).map((each) => ({
    check: each.item,
    at: requirementPath(each, 'checks'),
  }));
  return [...own, { at: required[0]?.at ?? '', checks: required }].filter(({ checks }) => checks.length > 0);
}
