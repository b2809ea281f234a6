import { fault, type Wait } from '../../effects/outcome.js';
import { HOLDS } from '../../grace/gated-step.js';
import type { Ingress } from '../../objects/kinds.js';
import { RESTORE, ROUTE, type Provider, type RouteInput } from '../provider.js';
import { mayBeChanged } from '../route-refs.js';
import { removeCanaryIngress } from './canary-ingress.js';

/**
 * A route that is missing, which counts as restored, or that cannot be read, which does not. `created` is a canary
 * Ingress, which outlives its original.
 */
export function absentRoute(input: RouteInput, unreadable: Wait | undefined, created: Ingress | undefined): Provider {
  const { rollout, resource, period } = input;
  const problem = unreadable ?? fault('RouteMissing', resource, `${resource} does not exist`);
  const step = { resource, period, evidence: () => HOLDS };
  return {
    created,
    changed: created !== undefined,
    feedsCanary: created !== undefined,
    canaryWeight: 0,
    problem: () => problem,
    route: () => [{ ...ROUTE, ...step, needs: problem }],
    restore() {
      if (created) return [removeCanaryIngress(input, created)];
      return [{ ...RESTORE, ...step, needs: mayBeChanged(rollout, resource) ? unreadable : undefined }];
    },
  };
}
