import type { Pod } from '../../core/objects/kinds.js';
import { isReady } from '../../core/objects/pods.js';
import type { VirtualClock } from '../clock.js';
import { conditionOf } from './conditions.js';

/** A minReadySeconds above this counts as never, so that the simulator comes to rest. */
const NEVER_SECONDS = 1e9;

export function hasFinished({ status }: Pod): boolean {
  return status?.phase === 'Failed' || status?.phase === 'Succeeded';
}

/** As a Job's pod does. */
export function runsToCompletion({ spec: { restartPolicy } }: Pod): boolean {
  return restartPolicy === 'Never' || restartPolicy === 'OnFailure';
}

/** Neither finished nor terminating. */
export function isActive(pod: Pod): boolean {
  return !pod.metadata.deletionTimestamp && !hasFinished(pod);
}

/** When the pod will have been ready for `minReadySeconds`, if nothing changes. */
export function availableAt(clock: VirtualClock, pod: Pod, minReadySeconds = 0): number {
  if (!isReady(pod) || minReadySeconds > NEVER_SECONDS) return Infinity;
  if (minReadySeconds === 0) return -Infinity;
  return clock.elapsedAt(conditionOf(pod, 'Ready')?.lastTransitionTime) + 1000 * minReadySeconds;
}

/** When the next of these pods becomes available. */
export function nextAvailableAt(clock: VirtualClock, pods: Pod[], minReadySeconds: number | undefined): number {
  if (!minReadySeconds) return Infinity;
  const times = pods.map((pod) => availableAt(clock, pod, minReadySeconds));
  return Math.min(...times.filter((time) => time > clock.elapsed));
}
