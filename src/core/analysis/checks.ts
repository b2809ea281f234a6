import type { Analysis, CheckSpec, Presets } from '../api/analysis.js';
import { stepsOf, strategyOf, strategyPath, type Rollout } from '../api/rollout.js';
import { placeholdersIn } from './template.js';

export interface Selectors {
  requests: string;
  errors: string;
}

interface CheckBase {
  name: string;
  minPasses: number;
  failureLimit: number;
}

export interface Threshold extends CheckBase {
  kind: 'threshold';
  query: string;
  min?: number;
  max?: number;
}

export interface Comparison extends CheckBase {
  kind: 'comparison';
  canary: Selectors;
  stable: Selectors;
  minRequests: number;
  toleratedRatio: number;
  maxErrorRate?: number;
}

/** A check with its preset and its defaults filled in. */
export type Check = Threshold | Comparison;

export function withPreset(spec: CheckSpec, presets: Presets): CheckSpec {
  const preset = presets.get(spec.preset ?? '');
  const compare = (preset?.compare ?? spec.compare) && { ...preset?.compare, ...spec.compare };
  return { name: spec.preset, ...preset, ...spec, compare };
}

/** For a check that validation accepts. */
export function resolve(spec: CheckSpec, presets: Presets): Check {
  const { name = '', minPasses = 3, failureLimit = 2, query = '', min, max, compare } = withPreset(spec, presets);
  const base = { name, minPasses, failureLimit };
  if (!compare) return { kind: 'threshold', ...base, query, min, max };
  const { requests = '', errors = '', minRequests = 200, toleratedRatio = 1.5, maxErrorRate } = compare;
  const canary = { requests, errors };
  const stable = compare.stable ?? canary;
  return { kind: 'comparison', ...base, canary, stable, minRequests, toleratedRatio, maxErrorRate };
}

export function usesService(check: Check): boolean {
  const templates = check.kind === 'threshold' ? [check.query] : [check.canary.requests, check.canary.errors];
  return templates.flatMap(placeholdersIn).includes('service');
}

/** The analysis of a step, counted from 1. */
export function analysisAt(rollout: Rollout, step: number): Analysis {
  return stepsOf(rollout)[step - 1]?.analysis ?? strategyOf(rollout).analysis ?? { checks: [] };
}

/** Every list of checks in the spec, by its path. */
export function checkLists(rollout: Rollout): [string, CheckSpec[]][] {
  const at = strategyPath(rollout);
  const steps = stepsOf(rollout).map(({ analysis }, index) => ({ path: `${at}.steps[${index}]`, analysis }));
  return [{ path: at, analysis: strategyOf(rollout).analysis }, ...steps].flatMap(({ path, analysis }) =>
    analysis?.checks[0] ? [[`${path}.analysis.checks`, analysis.checks]] : [],
  );
}
