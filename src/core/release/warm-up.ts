import type { Plan } from '../analysis/plan.js';
import type { AnalysisStatus } from '../api/analysis.js';
import { stepPositionOf, type Release } from '../api/release.js';
import { timestamp } from '../effects/time.js';
import { isReady } from '../objects/pods.js';
import type { Situation } from './task.js';

/** The pods of the new revision that users reach. In a promotion, the workload's own are among them. */
function podsWithTraffic({ facts: { workload, routing }, release }: Situation<Release>): number {
  const reached = release.stage === 'Exiting' || !stepPositionOf(release).desired.isolated || routing?.feedsCanary;
  const pods = new Set([...workload.newPods(release), ...(release.podHash ? workload.podsOf(release.podHash) : [])]);
  return reached ? [...pods].filter(isReady).length : 0;
}

/**
 * Moves the start of what is judged past the warm-up, whenever more new pods have traffic than ever before. A pod that
 * only replaces another gets none, or a canary that keeps crashing would never be judged.
 */
export function withWarmUp(now: Situation<Release>, { warmUp }: Plan, analysis: AnalysisStatus): AnalysisStatus {
  if (warmUp.toMillis() === 0) return analysis;
  const warmPods = podsWithTraffic(now);
  if (warmPods <= (analysis.warmPods ?? -1)) return analysis;
  // The proxy may send a pod its first request a grace period after we have seen the change, unless that has just run.
  const lag = analysis.warmPods === undefined ? 0 : (now.facts.routing?.period ?? 0);
  const warm = timestamp(now.facts.time.wall.plus(lag).plus(warmUp));
  return { ...analysis, warmPods, since: warm > (analysis.since ?? '') ? warm : analysis.since };
}
