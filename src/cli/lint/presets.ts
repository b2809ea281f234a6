import { BUILT_IN_PRESETS } from '../../core/analysis/presets.js';
import { analysisErrors } from '../../core/analysis/validate.js';
import type { Rollout } from '../../core/api/rollout.js';

/** For a Rollout that is valid if the controller has the presets that it names. */
export function presetWarnings(rollout: Rollout): string[] {
  return [...analysisErrors(rollout, BUILT_IN_PRESETS)].map(
    ({ field, cause }) => `${field}: ${cause}, so the controller must have been given it`,
  );
}
