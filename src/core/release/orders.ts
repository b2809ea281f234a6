import type { Position } from '../api/status.js';
import { DONE, type Outcome } from '../effects/outcome.js';
import type { GatedStep } from '../grace/gated-step.js';
import type { Context } from './context.js';
import { clearRouting } from './exit-parts.js';

// Each function keeps one thing as the release last ordered it. They run on every decision, which is what repairs drift.

/** Takes traffic off a canary that has no pod left to serve it. It returns as it first came: after a grace period. */
export function guardTraffic(context: Context, position: Position): Outcome {
  const { routing, grace, gate } = context;
  if (!routing || !position.traffic || routing.serves) return DONE;
  const empty = routing.splits.filter(({ serves }) => !serves).map(({ canaryResource }) => canaryResource);
  for (const resource of empty) grace.reopen(resource);
  if (!routing.feedsCanary) return DONE;
  context.warn('TrafficWithdrawn', `${empty[0] ?? ''} has no ready endpoint, so its traffic goes back to stable`);
  return gate.run(routing.restore());
}

export function keepIsolation(context: Context, position: Position, stableRevision: string): Outcome {
  const { routing, gate } = context;
  if (!routing || position.isolated === undefined) return DONE;
  return gate.run(position.isolated ? routing.pin(stableRevision) : clearRouting(context, position));
}

export function keepPods({ workload, gate }: Context, position: Position): Outcome {
  return position.replicas === undefined ? DONE : gate.run([workload.scale(position, position.replicas)]);
}

export function keepTraffic({ routing, workload, gate }: Context, position: Position): Outcome {
  const { traffic, isolated } = position;
  if (!routing || !isolated) return DONE;
  if (!traffic) return gate.run(routing.restore());
  const narrow = workload.canarySelector.bind(workload, position);
  const shortfall = routing.lacksEndpoints(narrow, workload.mustBeReady(workload.count(position, traffic.replicas)));
  // Less traffic than the canary has now needs no more pods.
  const lowers = traffic.weight !== undefined && traffic.weight < routing.canaryWeight;
  const onceServed = (step: GatedStep): GatedStep =>
    step.needs && shortfall && !lowers ? { ...step, needs: shortfall } : step;
  return gate.run([...routing.expose(narrow), ...routing.route(traffic).map(onceServed)]);
}

/** Joined once the first new pods are ready, since the shared change may send them requests. */
export function keepSharedRoute({ shared, gate }: Context): Outcome {
  return shared ? gate.run([shared.join()]) : DONE;
}
