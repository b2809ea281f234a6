import { Duration } from 'luxon';
import { answerEviction, evictionOf, forgetEviction, lapsesInMs, mayBeEvicted } from '../api/eviction.js';
import type { PodHash } from '../api/status.js';
import type { Pod } from '../objects/kinds.js';
import { isReady } from '../objects/pods.js';
import { selects } from '../objects/selector.js';
import type { Write } from '../objects/write.js';
import { Routing } from '../traffic/routing.js';
import type { Facts } from './facts.js';
import type { Situation } from './task.js';

// A PodDisruptionBudget counts the pods of both sides as one, though a request can be served by only one side.

interface Side {
  resource: string;
  pods: Pod[];
  /** How many of them must stay ready. */
  needed: number;
}

/** The proxy may still send the canary requests until the grace period of their withdrawal is over. */
function canaryHasTraffic(routing: Routing, { records: { grace } }: Situation): boolean {
  const entries = routing.trafficResources.flatMap((resource) => grace.entry(resource) ?? []);
  return routing.feedsCanary || entries.some(({ action, completed }) => action !== 'plan' && !completed);
}

/** The side whose requests depend on this pod, if the pods are split and it is on one. */
function sideOf(situation: Situation, pod: Pod): Side | undefined {
  const { routing, workload } = situation.facts;
  if (!routing) return undefined;
  const { size, needed } = workload.budgetFor(pod);
  for (const { canaryLabels, canaryResource, pinnedTo, stableResource } of routing.splits) {
    if (canaryLabels && selects(canaryLabels, pod.metadata.labels) && canaryHasTraffic(routing, situation)) {
      const pods = workload.pods.filter(({ metadata }) => selects(canaryLabels, metadata.labels));
      return { resource: canaryResource, pods, needed: Math.max(1, Math.min(needed, size - 1)) };
    }
    const stable = pinnedTo === undefined ? [] : workload.podsOf(pinnedTo as PodHash);
    // A lone pod that is all of the workload would be evicted with no release too.
    const least = Number(workload.replicas > 1);
    if (stable.includes(pod)) return { resource: stableResource, pods: stable, needed: Math.max(least, needed) };
  }
  return undefined;
}

function refusalFor(situation: Situation, pod: Pod): string | undefined {
  const side = sideOf(situation, pod);
  const staying = side?.pods.filter((each) => each !== pod && isReady(each) && !mayBeEvicted(each));
  if (!side || (staying?.length ?? 0) >= side.needed) return undefined;
  return `${side.resource} has traffic, and would be left with fewer ready pods than ${side.needed}`;
}

/** The next answer to a request for an eviction that is missing or outdated. One that allows it stands until it lapses. */
export function answerEvictions(situation: Situation): Write | undefined {
  const { workload, time } = situation.facts;
  for (const pod of workload.pods) {
    const eviction = evictionOf(pod);
    if (eviction && lapsesInMs(eviction, time.wall) <= 0) return forgetEviction(pod);
    if (!eviction || mayBeEvicted(pod)) continue;
    const refusal = refusalFor(situation, pod);
    if (!eviction.answer || eviction.answer.refusal !== refusal)
      return answerEviction(pod, eviction.request, refusal, time.wall);
  }
  return undefined;
}

export function nextEvictionLapsesIn({ workload, time }: Facts): Duration | undefined {
  const requests = workload.pods.flatMap((pod) => evictionOf(pod) ?? []);
  const left = requests.map((each) => lapsesInMs(each, time.wall)).filter((ms) => ms > 0);
  return left.length > 0 ? Duration.fromMillis(Math.min(...left)) : undefined;
}
