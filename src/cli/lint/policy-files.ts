import * as z from 'zod';
import { assumedPresets } from '../../core/analysis/presets.js';
import { describeErrors } from '../../core/api/field-error.js';
import { policySpecSchema, ROLLOUT_POLICIES, type RolloutPolicy } from '../../core/api/policy.js';
import type { Rollout } from '../../core/api/rollout.js';
import { NAMESPACES } from '../../core/objects/kinds.js';
import type { Labels } from '../../core/objects/object.js';
import { policiesOf, policyId, selecting, withPolicies } from '../../core/policy/in-force.js';
import { policyErrors, policyWarnings, trialsOf } from '../../core/policy/validate.js';
import type { Manifest } from '../common/manifests/manifests.js';
import { policyDetails, policyViews, type PolicyView } from '../inspection/policies.js';
import { stepViews } from '../inspection/timeline.js';
import { shapeChecker } from './check-shape.js';
import { findingOf, MAX_FINDINGS, type Finding } from './findings.js';
import { presetWarnings } from './presets.js';

const NAME_LABEL = 'kubernetes.io/metadata.name';

const checkShape = shapeChecker(ROLLOUT_POLICIES, policySpecSchema);
const namespaceSchema = z.object({
  kind: z.literal(NAMESPACES.kind),
  metadata: z.object({ name: z.string(), labels: z.record(z.string(), z.string()).optional() }),
});

/** Is true also for a misspelt kind or a wrong group, so that lint can report it, but not for another project's kind. */
export function isMeantAsPolicy({ value: { apiVersion, kind } }: Manifest): boolean {
  const ours = typeof apiVersion !== 'string' || /sluice|kruise/i.test(apiVersion) || !apiVersion.includes('/');
  return ours && /^rollouts?polic/i.test(String(kind));
}

function checkPolicy(manifest: Manifest): { policy?: RolloutPolicy; findings: Finding[] } {
  const { data: policy, findings } = checkShape(manifest);
  if (!policy) return { findings };
  const errors = policyErrors(policy, assumedPresets).slice(0, MAX_FINDINGS);
  if (errors.length > 0)
    return { findings: errors.map((each) => findingOf(manifest, 'error', describeErrors([each]))) };
  const ofPresets = trialsOf(policy).flatMap(({ rollout, inPolicy }) => presetWarnings(rollout).map(inPolicy));
  return {
    policy,
    findings: [...policyWarnings(policy), ...ofPresets].map((each) => findingOf(manifest, 'warning', each)),
  };
}

/** The policy without the conditions on labels other than those in `known`, which are then taken to hold. */
function withSelectorOn(known: Labels, policy: RolloutPolicy): RolloutPolicy {
  const { matchLabels = {}, matchExpressions = [] } = policy.spec.namespaceSelector ?? {};
  const namespaceSelector = {
    matchLabels: Object.fromEntries(Object.entries(matchLabels).filter(([key]) => Object.hasOwn(known, key))),
    matchExpressions: matchExpressions.filter(({ key }) => Object.hasOwn(known, key)),
  };
  return { ...policy, spec: { ...policy.spec, namespaceSelector } };
}

function describeParts(rollout: Rollout, policy: PolicyView): string[] {
  const steps = (policy.defaults?.steps ? stepViews(rollout) : []).map(
    ({ step, pods, traffic, pause }) => `step ${step}: pods ${pods}, traffic ${traffic}, pause ${pause}`,
  );
  const parts = [...policyDetails(policy).map(([label, text]) => `${label.toLowerCase()}: ${text}`), ...steps];
  const id = policyId(policy.name);
  return parts.length > 0 ? parts.map((part) => `${id} gives it ${part}`) : [`${id} selects it, and adds nothing`];
}

/** The RolloutPolicies among some files, and the Namespaces that they select by. */
export class PolicyFiles {
  count = 0;
  private readonly policies = new Map<string, RolloutPolicy>();
  private readonly namespaces = new Map<string | undefined, Labels>();

  /** Takes the object in if it is one of those, and gives what is wrong with it. */
  add(manifest: Manifest): Finding[] {
    const { name, labels } = namespaceSchema.safeParse(manifest.value).data?.metadata ?? {};
    if (name !== undefined) this.namespaces.set(name, { ...labels, [NAME_LABEL]: name });
    if (!isMeantAsPolicy(manifest)) return [];
    this.count++;
    const { policy, findings } = checkPolicy(manifest);
    if (policy) this.policies.set(policy.metadata.name, policy);
    return findings;
  }

  applyTo(rollout: Rollout): Rollout {
    const { namespace } = rollout.metadata;
    const [policies, labels] = [[...this.policies.values()], this.namespaces.get(namespace)];
    const known: Labels = labels ?? (namespace ? { [NAME_LABEL]: namespace } : {});
    const candidates = labels ? policies : policies.map((each) => withSelectorOn(known, each));
    return withPolicies(rollout, selecting(candidates, rollout, known));
  }

  /** For a result of `applyTo`: where each part comes from, and what has been assumed. */
  describe(rollout: Rollout): string[] {
    const assumed = policiesOf(rollout)
      .map(({ metadata }) => metadata.name)
      .filter(
        (name) => !this.namespaces.has(rollout.metadata.namespace) && this.policies.get(name)?.spec.namespaceSelector,
      )
      .map(
        (name) => `${policyId(name)} is taken to select its namespace, since the files have no Namespace to tell by`,
      );
    return [...assumed, ...policyViews(rollout, Date.now()).flatMap((policy) => describeParts(rollout, policy))];
  }
}
