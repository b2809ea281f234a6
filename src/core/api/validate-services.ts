import type { FieldError } from './field-error.js';
import { isSwitched, percent, routingsOf, stepsOf, strategyOf, strategyPath, type Rollout } from './rollout.js';
import type { RoutingSpec, Step } from './spec.js';
import { nameErrors } from './validate-names.js';

export const NEEDS_ROUTE = 'needs gateway, ingress or customNetworkRefs';

/** Those that mean something where a Service is switched as a whole. */
const SWITCHED_STEP_FIELDS: string[] = ['replicas', 'traffic', 'pause', 'analysis'] satisfies (keyof Step)[];

function givesTraffic(step: Step): boolean {
  return Boolean(step.traffic ?? step.mirror ?? step.matches?.[0]);
}

/** Whether some step gives the new pods a Service of their own. */
export function hasCanaryService(rollout: Rollout): boolean {
  const { trafficRoutings = [], disableGenerateCanaryService } = strategyOf(rollout);
  return trafficRoutings.length > 0 && stepsOf(rollout).some(givesTraffic) && !disableGenerateCanaryService;
}

function canaryServiceError(rollout: Rollout, { service, canaryService }: RoutingSpec): string | undefined {
  const routings = routingsOf(rollout);
  if (routings.find((each) => each.service === service)?.canaryService !== canaryService)
    return `must be the same in every entry for Service/${service}`;
  if (canaryService === undefined) return undefined;
  if (strategyOf(rollout).disableGenerateCanaryService) return 'may not be set beside disableGenerateCanaryService';
  if (routings.some((each) => each.service === canaryService)) return "may not be one of the Rollout's stable Services";
  const other = routings.find((each) => each.canaryService === canaryService && each.service !== service);
  return other && `is already that of Service/${other.service}`;
}

function switchError(rollout: Rollout, { service }: RoutingSpec): string | undefined {
  if (!rollout.spec.strategy.blueGreen) return `${NEEDS_ROUTE}; only blueGreen can do with the Service alone`;
  if (strategyOf(rollout).disableGenerateCanaryService) return `${NEEDS_ROUTE}, with disableGenerateCanaryService`;
  const entries = routingsOf(rollout).filter((each) => each.service === service);
  return entries.length > 1 ? `has no route, so it must be the only entry for Service/${service}` : undefined;
}

function* switchedStepErrors(step: Step, { service }: RoutingSpec, at: string): Generator<FieldError> {
  const why = `because no route leads to Service/${service}, which is switched as a whole`;
  if (![0, 100, undefined].includes(percent(step.traffic)))
    yield { field: `${at}.traffic`, cause: `must be 0% or 100%, ${why}` };
  for (const key of Object.keys(step).filter((each) => !SWITCHED_STEP_FIELDS.includes(each)))
    yield { field: `${at}.${key}`, cause: `may not be set, ${why}` };
}

/** What is wrong with the use of the user's own canary Services, and of Services with no route. */
export function* serviceErrors(rollout: Rollout): Generator<FieldError> {
  const routings = routingsOf(rollout);
  for (const [index, routing] of routings.entries()) {
    const at = `${strategyPath(rollout)}.trafficRoutings[${index}]`;
    if (routing.canaryService !== undefined) yield* nameErrors(routing.canaryService, `${at}.canaryService`);
    const [ofCanary, ofSwitch] = [
      canaryServiceError(rollout, routing),
      isSwitched(routing) && switchError(rollout, routing),
    ];
    if (ofCanary) yield { field: `${at}.canaryService`, cause: ofCanary };
    if (ofSwitch) yield { field: at, cause: ofSwitch };
  }
  const switched = rollout.spec.strategy.blueGreen && routings.find(isSwitched);
  if (!switched) return;
  for (const [index, step] of stepsOf(rollout).entries())
    yield* switchedStepErrors(step, switched, `${strategyPath(rollout)}.steps[${index}]`);
}
