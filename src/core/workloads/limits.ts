import { percent } from '../api/rollout.js';
import type { Deployment } from '../objects/kinds.js';

export type Strategy = Deployment['spec']['strategy'];

/** A number of pods, or a percentage of `total` that is still to be rounded. */
export function podsIn(limit: number | string | undefined, total: number): number {
  return typeof limit === 'number' ? limit : ((percent(limit) ?? 0) * total) / 100;
}

/** How far above and below `replicas` a rolling update may go. */
export function rollingLimits(strategy: Strategy, replicas: number): { maxSurge: number; maxUnavailable: number } {
  const maxSurge = Math.ceil(podsIn(strategy?.rollingUpdate?.maxSurge, replicas));
  const maxUnavailable = Math.floor(podsIn(strategy?.rollingUpdate?.maxUnavailable, replicas));
  return { maxSurge, maxUnavailable: maxSurge === 0 ? Math.max(maxUnavailable, 1) : maxUnavailable };
}
