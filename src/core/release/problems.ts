import type { ReleaseState } from '../api/release.js';
import { stepsOf } from '../api/rollout.js';
import { fault, wait, type Wait } from '../effects/outcome.js';
import { SERVICES } from '../objects/kinds.js';
import { resourceId } from '../objects/object.js';
import { trafficOf } from '../traffic/registry.js';
import type { Facts } from './facts.js';
import type { Task } from './task.js';

export const SERVICE_SHARED = 'ServiceShared';

/** A Service whose pin would take its requests from pods that are not the workload's. */
export function sharedService({ routing, snapshot }: Facts): { service: string; neighbour: string } | undefined {
  for (const { excludes, sides } of routing?.splits ?? []) {
    const neighbour = snapshot.neighbours.find(({ labels }) => excludes(labels));
    if (neighbour) return { service: resourceId(SERVICES, sides.stable), neighbour: neighbour.resource };
  }
  return undefined;
}

/** Why a Service may not be pinned to the stable pods: it has more to do than to spread requests over them. */
export function pinProblem(facts: Facts): Wait | undefined {
  const { routing, workload, snapshot } = facts;
  const shared = sharedService(facts);
  if (shared) {
    const message = `${shared.service} also selects the pods of ${shared.neighbour}, which a release would cut off. Give ${workload.resource} a Service of its own, or promote each release`;
    return fault(SERVICE_SHARED, shared.service, message);
  }
  const { serviceName = '' } = workload.object?.spec ?? {};
  const split = routing?.splits.find(({ sides }) => sides.stable === serviceName && sides.canary !== serviceName);
  if (!split || snapshot.routing.get(SERVICES, serviceName)?.spec.clusterIP !== 'None') return undefined;
  const message = `${split.stableResource} is the headless serviceName of ${workload.resource}, so a release would take their DNS names from the new pods. Name a second Service in trafficRoutings`;
  return fault('ServiceGoverns', split.stableResource, message);
}

/** What keeps a release from going forward. With `everyStep`, also what would stop it at a later step. */
export function setupProblem(facts: Facts, everyStep: boolean): Wait | undefined {
  const { rollout, workload, routing, shared, invalid } = facts;
  const { resource, heldBy, object } = workload;
  if (invalid) return invalid;
  if (!object) return fault('WorkloadMissing', resource, `${resource} does not exist`);
  if (heldBy && !facts.held) {
    const message = `${resource} is held by Rollout ${heldBy}; if that is gone, run "sluice cleanup"`;
    return fault('WorkloadTaken', resource, message);
  }
  const traffic = everyStep ? stepsOf(rollout).flatMap((step) => trafficOf(step) ?? []) : [];
  const problem =
    (everyStep ? shared?.problem : undefined) ?? routing?.problem(object.spec.template.metadata?.labels, traffic);
  return problem ?? (traffic.length > 0 ? pinProblem(facts) : undefined);
}

export const unlessPaused: Task<ReleaseState> = ({ facts }) =>
  facts.paused
    ? { outcome: wait('Paused', facts.resource, 'spec.strategy.paused to be unset', { nature: 'planned' }) }
    : {};
