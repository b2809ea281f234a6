import { ROLLOUTS, type Rollout } from '../../core/api/rollout.js';
import type { Strategy } from '../../core/api/spec.js';

/** Lets admission's rules judge one part of a strategy, before the rest is known. */
export function partialRollout(canary: Strategy): Rollout {
  const { apiVersion, kind } = ROLLOUTS;
  const workloadRef = { apiVersion: '', kind: '', name: '' };
  return { apiVersion, kind, metadata: { name: '' }, spec: { workloadRef, disabled: false, strategy: { canary } } };
}
