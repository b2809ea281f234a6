import type { FieldError } from '../api/field-error.js';
import { isSwitched, type Rollout } from '../api/rollout.js';
import type { Step } from '../api/spec.js';
import type { TrafficRouting } from '../api/traffic-routing.js';
import { routingErrors } from '../api/validate-routings.js';
import { NEEDS_ROUTE } from '../api/validate-services.js';
import { stepErrors } from '../api/validate-steps.js';
import { sizeError } from '../api/validate.js';
import { trafficOf } from '../traffic/registry.js';
import type { Scripts } from '../traffic/scripts.js';
import { providersOf, stepFindings } from '../traffic/validate.js';

/** The name under which a TrafficRouting's changes are recorded, apart from those of a Rollout with its name. */
export function patchOwnerName(name: string): string {
  return `trafficrouting.${name}`;
}

/** What the providers are given in place of a Rollout. After an edit, it names the routes that were changed before. */
export function asRollout(object: TrafficRouting): Rollout {
  const { metadata, spec, status } = object;
  return {
    ...object,
    standsFor: object,
    metadata: { namespace: metadata.namespace, name: patchOwnerName(metadata.name) },
    spec: {
      disabled: false,
      workloadRef: { apiVersion: '', kind: '', name: '' },
      strategy: { canary: { trafficRoutings: status?.applied ?? spec.objectRef, disableGenerateCanaryService: true } },
    },
    status: { currentStepIndex: 0, currentStepState: '', graceExpectations: status?.graceExpectations },
  };
}

export function stepOf({ spec: { strategy } }: TrafficRouting): Step {
  const { weight, ...rest } = strategy;
  return { ...rest, replicas: 1, traffic: weight === undefined ? undefined : `${weight}%` };
}

export function* specErrors(object: TrafficRouting, scripts: Scripts): Generator<FieldError> {
  const tooLong = sizeError(object.spec);
  if (tooLong) {
    yield tooLong;
    return;
  }
  const step = stepOf(object);
  const traffic = trafficOf(step);
  if (!traffic) yield { field: 'spec.strategy', cause: 'needs weight or matches' };
  if (object.spec.objectRef.length === 0) yield { field: 'spec.objectRef', cause: 'needs an entry' };
  yield* routingErrors(object.spec.objectRef, 'spec.objectRef');
  for (const [index, routing] of object.spec.objectRef.entries()) {
    const field = `spec.objectRef[${index}]`;
    if (isSwitched(routing)) yield { field, cause: NEEDS_ROUTE };
    for (const key of (['canaryService', 'sticky'] as const).filter((each) => routing[each] !== undefined))
      yield { field: `${field}.${key}`, cause: 'does not apply to a TrafficRouting, which has no new pods' };
  }
  for (const { field, cause } of stepErrors([step], 'blueGreen', ''))
    yield { field: field.replace('[0]', 'spec.strategy').replace('.traffic', '.weight'), cause };
  const providers = providersOf(asRollout(object), scripts);
  yield* stepFindings(providers, traffic ?? {}, 'spec.strategy').errors;
  for (const { title, capabilities } of providers) {
    if (!capabilities.sharesService && !capabilities.addsRoute)
      yield { field: 'spec.objectRef', cause: `${title} needs a canary Service, and a TrafficRouting has none` };
  }
}

export function specWarnings(object: TrafficRouting, scripts: Scripts): string[] {
  return stepFindings(providersOf(asRollout(object), scripts), trafficOf(stepOf(object)) ?? {}, 'spec.strategy')
    .warnings;
}
