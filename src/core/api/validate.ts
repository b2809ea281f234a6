import { DEPLOYMENTS } from '../objects/kinds.js';
import { groupOf, sameKind } from '../objects/object.js';
import type { FieldError } from './field-error.js';
import { percent, routingsOf, servicesOf, stepsOf, strategyOf, strategyPath, type Rollout } from './rollout.js';
import { HISTORY_LENGTH } from './status.js';
import { hookErrors } from './validate-hooks.js';
import { metadataErrors, nameErrors } from './validate-names.js';
import { routingErrors } from './validate-routings.js';
import { serviceErrors } from './validate-services.js';
import { PARTITION_PERCENT_LIMIT, stepErrors } from './validate-steps.js';
import { CLONE_SETS, styleOf, WORKLOAD_TYPES, workloadTypeOf } from './workload-kinds.js';

const MAX_SPEC_BYTES = 128 * 1024;

export function sizeError(spec: object): FieldError | undefined {
  const bytes = Buffer.byteLength(JSON.stringify(spec));
  if (bytes <= MAX_SPEC_BYTES) return undefined;
  return { field: 'spec', cause: `is ${bytes} bytes long; the limit is ${MAX_SPEC_BYTES}` };
}

function* workloadErrors(rollout: Rollout): Generator<FieldError> {
  const { workloadRef } = rollout.spec;
  const allowed = styleOf(rollout) === 'blueGreen' ? [DEPLOYMENTS, CLONE_SETS] : WORKLOAD_TYPES;
  if (!allowed.some((type) => type === workloadTypeOf(workloadRef))) {
    const kinds = allowed.map((type) => `${type.kind}.${groupOf(type)}`).join(', ');
    const cause = `${workloadRef.apiVersion} ${workloadRef.kind} cannot be released with this strategy; use one of ${kinds}`;
    yield { field: 'spec.workloadRef', cause };
  }
  yield* nameErrors(workloadRef.name, 'spec.workloadRef.name');
  if (styleOf(rollout) !== 'blueGreen' || workloadTypeOf(workloadRef) !== CLONE_SETS) return;
  // Its surge is at most the number of new pods that are still missing.
  const cause = 'must be 100% for a blue-green CloneSet, which cannot add to its new pods while the old ones stay';
  for (const [index, { replicas }] of stepsOf(rollout).entries())
    if (replicas !== '100%') yield { field: `${strategyPath(rollout)}.steps[${index}].replicas`, cause };
}

function* strategyErrors(rollout: Rollout, partitionLimit: number): Generator<FieldError> {
  const at = strategyPath(rollout);
  const { steps = [], trafficRoutings = [], patchPodTemplateMetadata = {}, ...limits } = strategyOf(rollout);
  const { progressDeadlineSeconds = 1, rollbackWindow = 0, failureThreshold = 0 } = limits;
  yield* stepErrors(steps, styleOf(rollout), `${at}.steps`, partitionLimit);
  if (limits.trafficRoutingRef) yield* nameErrors(limits.trafficRoutingRef, `${at}.trafficRoutingRef`);
  yield* routingErrors(trafficRoutings, `${at}.trafficRoutings`);
  yield* serviceErrors(rollout);
  const mirroring = steps.findIndex(({ mirror }) => mirror !== undefined);
  if (mirroring >= 0 && trafficRoutings.length === 0)
    yield {
      field: `${at}.steps[${mirroring}].mirror`,
      cause: 'needs trafficRoutings; without a route, users would get the answers of the new pods',
    };
  yield* metadataErrors(patchPodTemplateMetadata, `${at}.patchPodTemplateMetadata`);
  yield* hookErrors(rollout);
  if (progressDeadlineSeconds < 1) yield { field: `${at}.progressDeadlineSeconds`, cause: 'must be at least 1' };
  if (rollbackWindow < 0 || rollbackWindow > HISTORY_LENGTH)
    yield { field: `${at}.rollbackWindow`, cause: `must be from 0 to ${HISTORY_LENGTH}` };
  if (typeof failureThreshold === 'number' ? failureThreshold < 0 : (percent(failureThreshold) ?? Infinity) > 100) {
    yield { field: `${at}.failureThreshold`, cause: 'must be an integer from 0 or a whole percentage up to 100%' };
  }
}

/** What is wrong with a Rollout that already has the schema's shape. */
export function specErrors(rollout: Rollout, partitionLimit = PARTITION_PERCENT_LIMIT): FieldError[] {
  const { canary, blueGreen } = rollout.spec.strategy;
  const tooLong = sizeError(rollout.spec);
  if (tooLong) return [tooLong];
  if (!canary === !blueGreen) return [{ field: 'spec.strategy', cause: 'needs exactly one of canary and blueGreen' }];
  return [...workloadErrors(rollout), ...strategyErrors(rollout, partitionLimit)];
}

export function conflictErrors(rollout: Rollout, other: Rollout): FieldError[] {
  const cause = `is already managed by Rollout ${other.metadata.name}`;
  const [own, named] = [rollout.spec.workloadRef, other.spec.workloadRef];
  if (own.name === named.name && sameKind(own, named)) return [{ field: 'spec.workloadRef', cause }];
  const theirs = servicesOf(other);
  return routingsOf(rollout).flatMap((routing, index) =>
    (['service', 'canaryService'] as const)
      .filter((key) => theirs.includes(routing[key] ?? ''))
      .map((key) => ({ field: `${strategyPath(rollout)}.trafficRoutings[${index}].${key}`, cause })),
  );
}

/** Legal, but probably not what the author meant. */
export function specWarnings(rollout: Rollout): string[] {
  const path = strategyPath(rollout);
  const ofSteps = stepsOf(rollout).flatMap(({ traffic, matches = [], requestHeaderModifier }, index) => {
    const at = `${path}.steps[${index}]`;
    if (routingsOf(rollout).length === 0 && (traffic || matches.length > 0))
      return [`${at}: traffic and matches do nothing without trafficRoutings`];
    if (requestHeaderModifier && !traffic && matches.length === 0)
      return [`${at}.requestHeaderModifier does nothing without traffic or matches`];
    return traffic && matches.length > 0 ? [`${at}.traffic is ignored, because the step has matches`] : [];
  });
  const unpatched = strategyOf(rollout).patchPodTemplateMetadata && styleOf(rollout) !== 'canary';
  const unrouted = styleOf(rollout) === 'blueGreen' && routingsOf(rollout).length === 0;
  return [
    ...ofSteps,
    ...(unpatched
      ? [`${path}.patchPodTemplateMetadata applies only to a Deployment with enableExtraWorkloadForCanary`]
      : []),
    ...(unrouted
      ? [
          `${path} has no trafficRoutings, so its Service sends the new pods up to half of all requests before you approve them. Name that Service there; it needs no route`,
        ]
      : []),
  ];
}
