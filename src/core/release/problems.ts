import { analysisErrors } from '../analysis/validate.js';
import { describeErrors } from '../api/field-error.js';
import { stepsOf } from '../api/rollout.js';
import { specErrors } from '../api/validate.js';
import { fault, type Wait } from '../effects/outcome.js';
import { providerErrors, trafficOf } from '../traffic/registry.js';
import type { Context } from './context.js';

/** For a Rollout that got past admission, or in before it. */
export function specProblem({ rollout, resource, snapshot }: Context): Wait | undefined {
  // The limit on partition steps is the administrator's, and applies at admission.
  const errors = [
    ...specErrors(rollout, 100),
    ...providerErrors(rollout, snapshot.routing.scripts),
    ...analysisErrors(rollout, snapshot.presets),
  ];
  if (snapshot.elder)
    errors.push({ field: 'spec.workloadRef', cause: `is already managed by Rollout ${snapshot.elder.metadata.name}` });
  return errors.length > 0 ? fault('InvalidSpec', resource, describeErrors(errors)) : undefined;
}

/** What keeps a release from going forward. With `everyStep`, also what would stop it at a later step. */
export function setupProblem(context: Context, everyStep: boolean): Wait | undefined {
  const { rollout, workload, routing } = context;
  const { resource, heldBy } = workload;
  const invalid = specProblem(context);
  if (invalid) return invalid;
  if (!workload.object) return fault('WorkloadMissing', resource, `${resource} does not exist`);
  if (heldBy && !context.held) {
    return fault(
      'WorkloadTaken',
      resource,
      `${resource} is held by Rollout ${heldBy}; if that is gone, run "sluice cleanup"`,
    );
  }
  const traffic = everyStep ? stepsOf(rollout).flatMap((step) => trafficOf(step) ?? []) : [];
  return (
    (everyStep ? context.shared?.problem : undefined) ??
    routing?.problem(workload.object.spec.template.metadata?.labels, traffic)
  );
}
