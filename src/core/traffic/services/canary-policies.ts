import { isSwitched, stepsOf } from '../../api/rollout.js';
import type { SideNames } from '../provider.js';
import { trafficOf } from '../registry.js';
import { policyProblem, policyWarnings } from '../service-policies.js';
import type { ServiceSplit, ServiceSplitInput } from './service-split.js';

/** Steps that only count pods need no canary Service, and users reach none beside a Service that is switched. */
export function routesToCanary({ rollout, routing }: ServiceSplitInput): boolean {
  return !isSwitched(routing) && stepsOf(rollout).some(trafficOf);
}

export function canaryPolicies(input: ServiceSplitInput, sides: SideNames): Pick<ServiceSplit, 'unfit' | 'warnings'> {
  return {
    unfit: () => (routesToCanary(input) ? policyProblem(input.objects, sides) : undefined),
    warnings: () => (routesToCanary(input) ? policyWarnings(input.objects, sides) : []),
  };
}
