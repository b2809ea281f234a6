import { assumedPresets } from '../analysis/presets.js';
import { sourcesRead } from '../analysis/validate.js';
import type { Presets } from '../api/analysis.js';
import { namespaceOfService } from '../api/destination.js';
import { describeErrors, type FieldError } from '../api/field-error.js';
import type { RolloutPolicy } from '../api/policy.js';
import type { Rollout } from '../api/rollout.js';
import { destinationErrors } from '../api/validate-hooks.js';
import { policyErrors, policyWarnings, trialsOf } from '../policy/validate.js';
import type { Provisions, Verdict } from './admit.js';

/** What a policy names and this install does not have. */
function* missingProvisions(rollout: Rollout, { presets, sources, allowedHosts }: Provisions): Generator<FieldError> {
  for (const [name, field] of sourcesRead(rollout, presets))
    if (name !== undefined && sources.names?.includes(name) === false)
      yield { field, cause: `is not one of the controller's sources` };
  yield* destinationErrors(rollout, allowedHosts, namespaceOfService);
}

/** With `watchNamespaces`, the policy may be meant for another install, which has other presets, sources and hosts. */
export function admitPolicy(policy: RolloutPolicy, provisions: Provisions & { watchNamespaces?: string[] }): Verdict {
  const { presets, sources, allowedHosts, watchNamespaces } = provisions;
  const presetsFor = (rollout: Rollout): Presets =>
    watchNamespaces ? new Map([...assumedPresets(rollout), ...presets]) : presets;
  const errors = policyErrors(policy, presetsFor, sources);
  if (errors.length > 0) return { errors, warnings: [] };
  const inTrials = (find: (rollout: Rollout) => Iterable<FieldError>): FieldError[] =>
    trialsOf(policy).flatMap(({ rollout, inPolicy }) =>
      [...find(rollout)].map(({ field, cause }) => ({ field: inPolicy(field), cause })),
    );
  const missing = inTrials((rollout) => missingProvisions(rollout, provisions));
  if (missing.length > 0 && !watchNamespaces) return { errors: missing, warnings: [] };
  const local = inTrials((rollout) => destinationErrors(rollout, allowedHosts))
    .filter(({ field }) => !missing.some((each) => each.field === field))
    .map(
      ({ field }) =>
        `${field} can be called only for Rollouts in that Service's namespace. For others, add it to the controller's --allowed-hosts`,
    );
  return {
    errors: [],
    warnings: [...missing.map((each) => describeErrors([each])), ...local, ...policyWarnings(policy)],
  };
}
