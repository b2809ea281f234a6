import type { Hook, HookStatus } from '../../core/api/hooks.js';
import { running } from '../../core/api/release.js';
import { hooksOf } from '../../core/api/rollout.js';
import type { Facts } from '../../core/release/facts.js';
import { totalFailures } from '../../core/release/hooks/results.js';
import type { Tone } from '../common/terminal.js';
import { requirerOf } from './policies.js';
import { describeRequirer } from './words.js';

export interface HookView extends Pick<Hook, 'name' | 'when' | 'failureLimit'>, Pick<HookStatus, 'state' | 'error'> {
  /** In this release. */
  failures: number;
  /** One whose logs can still be read. */
  job?: string;
  /** The policy that requires it. */
  requiredBy?: string;
}

const TONES: Record<HookStatus['state'], Tone> = {
  Calling: 'busy',
  Succeeded: 'good',
  Failed: 'bad',
  Abandoned: 'idle',
};

/** The latest call of each hook that the running release has called. */
export function hookViews({ rollout, stored: { release, records } }: Facts): HookView[] {
  return hooksOf(rollout).flatMap(({ name, when, failureLimit }) => {
    const status = records.hooks.get(name);
    if (!status || (status.state !== 'Calling' && (status.release ?? '') !== running(release)?.id)) return [];
    const { state, error, job } = status;
    const kept = job?.state === 'Removed' ? undefined : job?.name;
    const requiredBy = requirerOf(rollout, 'hooks', name);
    return { name, when, state, failures: totalFailures(status), failureLimit, error, job: kept, requiredBy };
  });
}

export function hookTone({ state, error }: HookView): Tone {
  return state === 'Calling' && error ? 'attention' : TONES[state];
}

export function hookTitle({ name, requiredBy }: HookView): string {
  return name + describeRequirer(requiredBy);
}

export function describeHook({ failures, failureLimit, error, job }: HookView, namespace: string): string {
  const tolerated = failureLimit === undefined ? '' : `, with ${failureLimit} tolerated`;
  const count = failures > 0 && `${failures} failed${tolerated}`;
  return [count, error, job && `logs: kubectl logs job/${job} -n ${namespace}`].filter(Boolean).join('; ');
}
