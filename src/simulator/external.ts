import type { Check } from '../core/analysis/checks.js';
import { assumedPresets } from '../core/analysis/presets.js';
import type { Reading } from '../core/analysis/reading.js';
import type { Sources } from '../core/analysis/source.js';
import type { Presets } from '../core/api/analysis.js';
import type { Rollout } from '../core/api/rollout.js';
import type { Answer, ExternalCall } from '../core/release/external-calls.js';
import type { Milestone } from '../core/release/milestones.js';
import type { ScriptCall } from '../core/traffic/scripts.js';

/** What the simulator has in place of Prometheus, hooks and the receivers of notifications. */
export interface SimulatedExternal {
  presets: Presets;
  sources?: Sources;
  /** Called when a call is sent. Its answer reaches the controller after `latencyMs`, if that still runs. */
  answer(call: ExternalCall): Answer;
  latencyMs: number;
  notify?: (milestone: Milestone) => void;
}

function passing(check: Check): Reading {
  if (check.kind === 'threshold') return { kind: 'value', value: check.min ?? check.max ?? 0 };
  const counts = { requests: check.minRequests, errors: 0 };
  return { kind: 'counts', canary: counts, stable: counts };
}

function noLua(): Answer {
  return { kind: 'script', result: { error: 'the simulator runs no Lua' } };
}

/** Every check passes as soon as it can, and every hook succeeds at once. */
export function passingExternal(rollout: Rollout, runScript: (call: ScriptCall) => Answer = noLua): SimulatedExternal {
  const answer = (call: ExternalCall): Answer => {
    if (call.kind === 'script') return runScript(call);
    return call.kind === 'measure' ? { ...call, readings: call.checks.map(passing) } : { ...call, error: undefined };
  };
  return { presets: assumedPresets(rollout), answer, latencyMs: 0 };
}
