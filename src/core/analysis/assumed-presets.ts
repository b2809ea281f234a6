import type { CheckSpec, Presets } from '../api/analysis.js';
import type { Rollout } from '../api/rollout.js';
import { checkLists } from './checks.js';
import { BUILT_IN_PRESETS } from './presets.js';

const SELECTOR = 'unknown{revision="{{revision}}"}';

function assumedPreset({ compare, min }: CheckSpec): CheckSpec {
  return compare ? { compare: { requests: SELECTOR, errors: SELECTOR } } : { query: SELECTOR, max: min ?? 0 };
}

/** For commands that cannot know an administrator's presets. Each unknown one is assumed to suit its check. */
export function assumedPresets(rollout: Rollout): Presets {
  const assumed = checkLists(rollout)
    .flatMap(([, checks]) => checks)
    .flatMap((check): [string, CheckSpec][] => (check.preset ? [[check.preset, assumedPreset(check)]] : []));
  return new Map([...assumed, ...BUILT_IN_PRESETS]);
}
