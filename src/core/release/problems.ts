import type { ReleaseState } from '../api/release.js';
import { stepsOf } from '../api/rollout.js';
import { fault, wait, type Wait } from '../effects/outcome.js';
import { trafficOf } from '../traffic/registry.js';
import type { Facts } from './facts.js';
import type { Task } from './task.js';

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
  return (everyStep ? shared?.problem : undefined) ?? routing?.problem(object.spec.template.metadata?.labels, traffic);
}

export const unlessPaused: Task<ReleaseState> = ({ facts }) =>
  facts.paused
    ? { outcome: wait('Paused', facts.resource, 'spec.strategy.paused to be unset', { nature: 'planned' }) }
    : {};
