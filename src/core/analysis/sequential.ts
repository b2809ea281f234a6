import type { Counts } from '../api/analysis.js';

// Tests that may be read after every window. While the canary is as good as required, each likelihood ratio is a
// non-negative supermartingale, so by Ville's inequality their mean ever reaches 1/α with a chance of at most α.

/** The chance of a false alarm that a release's comparisons share. */
export const ALPHA = 0.01;

/** The alternatives: how many times worse than tolerated the canary may be. Status stores one number for each. */
const FACTORS = [1.5, 2, 3, 5, 10, 30];
/** Evidence is stored in status, and JSON has no infinity. */
const MAX_EVIDENCE = 1e12;

export const NO_EVIDENCE = FACTORS.map(() => 0);

/** Adds a window that overlaps no earlier one, and in which both sides had requests. */
export function addWindow(logLikelihoods: number[], canary: Counts, stable: Counts, toleratedRatio: number): number[] {
  const share = canary.requests / (canary.requests + stable.requests);
  const errors = canary.errors + stable.errors;
  const rate = (ratio: number): number => 1 - share + share * ratio;
  return FACTORS.map(
    (factor, index) =>
      (logLikelihoods[index] ?? 0) +
      canary.errors * Math.log(factor) -
      errors * Math.log(rate(factor * toleratedRatio) / rate(toleratedRatio)),
  );
}

export function evidenceOf(logLikelihoods: number[]): number {
  const sum = logLikelihoods.reduce((total, each) => total + Math.exp(each), 0);
  return Math.min(sum / FACTORS.length, MAX_EVIDENCE);
}

/** The evidence that the true error rate behind these totals is above `ceiling`. */
export function evidenceAbove({ requests, errors }: Counts, ceiling: number): number {
  return evidenceOf(FACTORS.map((factor) => errors * Math.log(factor) - requests * ceiling * (factor - 1)));
}
