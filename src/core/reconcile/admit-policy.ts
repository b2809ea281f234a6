import { assumedPresets } from '../analysis/presets.js';
import { sourcesRead } from '../analysis/validate.js';
import type { Presets } from '../api/analysis.js';
import { describeErrors, listedErrors, type FieldError } from '../api/field-error.js';
import type { RolloutPolicy } from '../api/policy.js';
import type { Rollout } from '../api/rollout.js';
import { policyErrors, policyWarnings, trialsOf } from '../policy/validate.js';
import type { Provisions, Verdict } from './admit.js';

function unknownSources(policy: RolloutPolicy, { presets, sources }: Provisions): FieldError[] {
  return trialsOf(policy).flatMap(({ rollout, inPolicy }) =>
    [...sourcesRead(rollout, presets)]
      .filter(([name]) => name !== undefined && sources.names?.includes(name) === false)
      .map(([, field]) => ({ field: inPolicy(field), cause: "is not one of the controller's sources" })),
  );
}

/** With `watchNamespaces`, the policy may be meant for another install, which has other presets and sources. */
export function admitPolicy(policy: RolloutPolicy, provisions: Provisions & { watchNamespaces?: string[] }): Verdict {
  const { presets, sources, watchNamespaces } = provisions;
  const errorsWith = (presetsFor: (rollout: Rollout) => Presets): FieldError[] =>
    policyErrors(policy, presetsFor, sources);
  const here = [...errorsWith(() => presets), ...unknownSources(policy, provisions)];
  const anywhere = watchNamespaces ? errorsWith((rollout) => new Map([...assumedPresets(rollout), ...presets])) : here;
  if (anywhere.length > 0) return { errors: anywhere, warnings: [] };
  return {
    errors: [],
    warnings: [...listedErrors(here).map((each) => describeErrors([each])), ...policyWarnings(policy)],
  };
}
