import type { Stepping } from '../../api/release.js';
import { fault } from '../../effects/outcome.js';
import { hasHooksBeforeTraffic, needsIsolation } from '../current-step.js';
import { gated, inOrder, onlyIf, type Task } from '../task.js';
import { passHooks } from './points.js';

/** Without a stable pod to pin the Service to, users would reach the new pods before the hooks have. */
export const requireStablePod: Task<Stepping> = (situation) => {
  if (!hasHooksBeforeTraffic(situation) || needsIsolation(situation)) return {};
  const { resource } = situation.facts.workload;
  const message = `step ${situation.release.step} leaves ${resource} no stable pod to serve users while the BeforeTraffic hooks run. Begin with a smaller step, or remove those hooks`;
  return { outcome: fault('NoStablePodLeft', resource, message) };
};

const createCanaryService = gated<Stepping>(
  ({ facts: { routing, workload }, release }) =>
    routing?.createCanary(workload.canarySelector.bind(workload, release)) ?? [],
);

/** The new pods are reachable through the canary Service, and no route leads to it yet. */
export const passBeforeTraffic = onlyIf(
  hasHooksBeforeTraffic,
  inOrder(createCanaryService, passHooks('BeforeTraffic')),
);
