import type { Release, Stepping } from '../api/release.js';
import { SERVICES } from '../objects/kinds.js';
import { resourceId } from '../objects/object.js';
import { isOlderThan, isReady } from '../objects/pods.js';
import { trafficOf } from '../traffic/registry.js';
import { currentStep } from './current-step.js';
import type { Situation } from './task.js';

export interface StableOutage {
  /** A sentence that names the Service and the cause. */
  message: string;
  /** Whether nothing is known to be wrong with the stable pods, as when the workload has just been scaled up from 0. */
  starting: boolean;
  /** Whether the Service's selector leaves the stable pods out, however well they are. */
  deselected?: true;
}

/** Whether stable pods were failing before this release began. Waiting for more of them would block the fix. */
export function isStableBroken({ facts, release }: Situation<Release>): boolean {
  const pods = facts.workload.podsOf(release.stablePodHash);
  return !pods.some(isReady) && pods.some((pod) => isOlderThan(pod, release.startedAt));
}

/** Set if a Service would have no ready endpoint with the stable pods alone. */
export function stableOutage(situation: Situation<Release>): StableOutage | undefined {
  const {
    facts: { routing, workload },
    release,
  } = situation;
  if (!routing || workload.replicas === 0 || release.stablePodHash === undefined) return undefined;
  const pods = workload.podsOf(release.stablePodHash);
  const split = routing.splits.find(({ takes }) => !pods.some((pod) => isReady(pod) && takes(pod.metadata.labels)));
  if (!split) return undefined;
  const service = resourceId(SERVICES, split.sides.stable);
  if (pods.some(({ metadata }) => !split.takes(metadata.labels)))
    return {
      message: `The selector of ${service} takes no pod of the stable revision`,
      starting: false,
      deselected: true,
    };
  const expected = pods.length > 0 || workload.pods.length === 0;
  const starting = expected && !workload.podFailure(pods) && !isStableBroken(situation);
  return {
    message: `${service} has no ready pod of the stable revision${workload.podTrouble(pods)}`,
    starting,
  };
}

/** A revision that has been given a share of the requests is better than no answer. One with no share stays without. */
export function canaryServesAll(situation: Situation<Stepping>): boolean {
  const {
    facts: { routing, workload },
    release,
  } = situation;
  const { isolated, traffic } = release.desired;
  const outage = isolated ? stableOutage(situation) : undefined;
  if (!routing || !outage) return false;
  // Waiting out the grace periods before the step's weight would only lose more requests.
  if (outage.deselected && trafficOf(currentStep(situation))?.weight) return true;
  const stable = new Set(workload.podsOf(release.stablePodHash));
  // With no pin, the pods of a superseded revision may be the ones that serve.
  const unpinned = routing.pinnedTo === undefined && workload.pods.some((pod) => isReady(pod) && !stable.has(pod));
  const weighted = Boolean(traffic?.weight) && routing.canaryWeight > 0 && workload.newPods(release).some(isReady);
  return unpinned || weighted;
}
