import { assumedPresets } from '../../core/analysis/presets.js';
import { analysisErrors } from '../../core/analysis/validate.js';
import { describeErrors } from '../../core/api/field-error.js';
import { GROUP, ROLLOUTS, type Rollout } from '../../core/api/rollout.js';
import { specSchema } from '../../core/api/spec.js';
import { ALPHA, convert } from '../../core/api/v1alpha1/convert.js';
import { alphaSchema } from '../../core/api/v1alpha1/schema.js';
import { specErrors, specWarnings } from '../../core/api/validate.js';
import { asWrittenErrors, asWrittenPath } from '../../core/policy/in-force.js';
import { providerErrors, providerWarnings } from '../../core/traffic/validate.js';
import type { Manifest } from '../common/manifests/manifests.js';
import { objectSchema, shapeChecker } from './check-shape.js';
import { findingOf, MAX_FINDINGS, parseManifest, type Finding } from './findings.js';
import type { PolicyFiles } from './policy-files.js';
import { presetWarnings } from './presets.js';
import { closest } from './spelling.js';

const checkShape = shapeChecker(ROLLOUTS, specSchema);

/** Is true also for a misspelt kind or group, so that lint can report it, but not for another project's Rollout. */
export function isMeantAsRollout({ value: { apiVersion, kind } }: Manifest): boolean {
  const [group = '', version] = typeof apiVersion === 'string' ? apiVersion.split('/') : [];
  const ours = version === undefined || group.includes('kruise') || closest(group, [GROUP]) !== undefined;
  return ours && closest(String(kind), [ROLLOUTS.kind]) !== undefined;
}

/** Converts to v1beta1 first, so the findings name v1beta1's fields, as the webhook's errors do. */
function checkAlpha(manifest: Manifest, policies: PolicyFiles | undefined): ReturnType<typeof checkRollout> {
  const { data, findings } = parseManifest(manifest, objectSchema(alphaSchema.shape.spec));
  if (!data) return { findings };
  return checkRollout(
    { ...manifest, value: { ...convert({ ...data, ...manifest.value }, ROLLOUTS.apiVersion) } },
    policies,
  );
}

/**
 * Reports what the CRD's schema and the validating webhook would. If it has no error, it returns the Rollout too, as
 * that runs under the policies.
 */
export function checkRollout(manifest: Manifest, policies?: PolicyFiles): { rollout?: Rollout; findings: Finding[] } {
  if (manifest.value.apiVersion === ALPHA) return checkAlpha(manifest, policies);
  const { data: written, findings } = checkShape(manifest);
  if (!written) return { findings };
  const rollout = policies?.applyTo(written) ?? written;
  // The controller may have more presets and scripts than the built-in ones, so an unknown one is not an error.
  const errors = [
    ...specErrors(rollout),
    ...providerErrors(rollout, {}),
    ...analysisErrors(rollout, assumedPresets(rollout)),
  ].slice(0, MAX_FINDINGS);
  if (errors.length > 0)
    return {
      findings: asWrittenErrors(rollout, errors).map((error) => findingOf(manifest, 'error', describeErrors([error]))),
    };
  const warnings = [...specWarnings(rollout), ...providerWarnings(rollout, {}), ...presetWarnings(rollout)];
  return {
    rollout,
    findings: warnings.map((warning) => findingOf(manifest, 'warning', asWrittenPath(rollout, warning))),
  };
}
