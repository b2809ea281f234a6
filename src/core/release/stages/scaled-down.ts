import type { Stepping } from '../../api/release.js';
import { wait } from '../../effects/outcome.js';
import { stopMeasuring } from '../checks.js';
import { gated, inOrder, whileWaiting, type Situation } from '../task.js';
import { ensureIsolation, ensurePods } from './desired.js';

export function isScaledDown({ facts: { workload }, release }: Situation<Stepping>): boolean {
  return workload.replicas < workload.minReplicas(release.desired);
}

/** With no room for a new pod, the release keeps its step and its pin. Its checks start again with its traffic. */
export const restWhileScaledDown = inOrder<Stepping>(
  stopMeasuring,
  ({ facts: { routing }, records: { grace } }) => {
    const canaries =
      routing?.splits.filter(({ canaryLabels }) => canaryLabels).map(({ canaryResource }) => canaryResource) ?? [];
    return { records: { grace: grace.reopen(canaries) } };
  },
  whileWaiting(
    gated(({ facts }) => facts.routing?.withdraw() ?? []),
    ensureIsolation,
  ),
  whileWaiting(ensureIsolation, ensurePods),
  ensurePods,
  ({ facts: { workload } }) => {
    const { resource, replicas } = workload;
    const message = `${resource} to be scaled up from ${replicas}${replicas > 0 ? ', which leaves no room for a new pod' : ''}`;
    return { outcome: wait('ScaledDown', resource, message, { nature: 'planned' }) };
  },
);
