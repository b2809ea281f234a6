import type { Stepping } from '../../api/release.js';
import { warning } from '../../effects/report.js';
import type { GatedStep } from '../../grace/gated-step.js';
import { clearRouting } from '../exit-steps.js';
import { labelNewPods } from '../pod-labels.js';
import { after, gated, inOrder, merge, whileWaiting, type Task } from '../task.js';

// Each of these makes one part of the cluster what `release.desired` says.

/** Takes traffic off a canary that has no pod left to serve it. It returns as it first came: after a grace period. */
export const withdrawUnservedTraffic: Task<Stepping> = (situation) => {
  const { routing } = situation.facts;
  if (!routing || !situation.release.desired.traffic || routing.serves) return {};
  const empty = routing.splits.filter(({ serves }) => !serves).map(({ canaryResource }) => canaryResource);
  const reopened = { records: { grace: situation.records.grace.reopen(empty) } };
  if (!routing.feedsCanary) return reopened;
  const message = `${empty[0] ?? ''} has no ready endpoint, so its traffic goes back to stable`;
  const restored = gated(() => routing.restore())(after(situation, reopened));
  return merge({ reports: [warning('TrafficWithdrawn', message)] }, restored);
};

export const ensureIsolation = gated<Stepping>((situation) => {
  const { desired, stablePodHash } = situation.release;
  const { routing } = situation.facts;
  if (!routing || desired.isolated === undefined || stablePodHash === undefined) return [];
  return desired.isolated ? routing.pin(stablePodHash) : clearRouting(situation);
});

const scale = gated<Stepping>(({ facts, release }) =>
  release.desired.replicas === undefined ? [] : [facts.workload.scale(release, release.desired)],
);
export const ensurePods = inOrder(scale, labelNewPods);

export const ensureTraffic = gated<Stepping>(({ facts: { routing, workload }, release }) => {
  const { traffic, isolated } = release.desired;
  if (!routing || !isolated) return [];
  if (!traffic) return routing.restore();
  const narrow = workload.canarySelector.bind(workload, release);
  const shortfall = routing.lacksEndpoints(narrow, workload.mustBeReady(workload.count(release, traffic.replicas)));
  // Less traffic than the canary has now needs no more pods.
  const lowers = traffic.weight !== undefined && traffic.weight < routing.canaryWeight;
  const onceServed = (step: GatedStep): GatedStep =>
    step.needs && shortfall && !lowers ? { ...step, needs: shortfall } : step;
  return [...routing.createCanary(narrow), ...routing.route(traffic).map(onceServed)];
});

/** Joined once the first new pods are ready, since the shared change may send them requests. */
const ensureSharedRoute = gated<Stepping>(({ facts: { shared }, release }) =>
  shared && release.desired.replicas !== undefined ? [shared.join()] : [],
);

export const ensureDesired = inOrder(
  ensureIsolation,
  whileWaiting(ensurePods, ensureTraffic),
  whileWaiting(ensureTraffic, ensureSharedRoute),
  ensureSharedRoute,
);
