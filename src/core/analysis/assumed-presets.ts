import type { CheckSpec, Presets } from '../api/analysis.js';
import type { Rollout } from '../api/rollout.js';
import { checkLists } from './checks.js';
import { BUILT_IN_PRESETS } from './presets.js';

const SELECTOR = 'unknown{revision="{{revision}}"}';

function standIn({ compare, min }: CheckSpec): CheckSpec {
  return compare ? { compare: { requests: SELECTOR, errors: SELECTOR } } : { query: SELECTOR, max: min ?? 0 };
}

/** For tools away from the controller, which cannot know an administrator's presets: each is taken to fit its check. */
export function assumedPresets(rollout: Rollout): Presets {
  const standIns = checkLists(rollout)
    .flatMap(([, checks]) => checks)
    .flatMap((check): [string, CheckSpec][] => (check.preset ? [[check.preset, standIn(check)]] : []));
  return new Map([...standIns, ...BUILT_IN_PRESETS]);
}
