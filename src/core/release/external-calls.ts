import type { Duration } from 'luxon';
import type { Check } from '../analysis/checks.js';
import type { Reading } from '../analysis/reading.js';
import type { Hook } from '../api/hooks.js';
import type { ScriptCall, ScriptResult } from '../traffic/scripts.js';

/** Reads checks from one source. Times are in ms since the epoch. */
export interface Measure {
  kind: 'measure';
  /** Unset for the default. */
  source?: string;
  /** A comparison counts over (start, end]. */
  start: number;
  end: number;
  /** A threshold looks this far back from `end`. It is what `{{range}}` was filled in with. */
  rangeSeconds: number;
  checks: Check[];
}

export interface HookPayload {
  version: 1;
  hook: string;
  when: Hook['when'];
  namespace: string;
  rollout: string;
  workload: string;
  revision?: string;
  step?: number;
  outcome?: string;
  images?: string[];
  stableService?: string;
  canaryService?: string;
  metadata?: Hook['metadata'];
  idempotencyKey: string;
}

export interface HookCall {
  kind: 'hook';
  hook: Hook;
  /** Whether a policy requires it. */
  fromPolicy?: boolean;
  payload: HookPayload;
}

export interface ScriptRun extends ScriptCall {
  kind: 'script';
}

/** Slow work. A decision asks for it under an id, and goes on asking until a snapshot has the answer under that id. */
export type ExternalCall = Measure | HookCall | ScriptRun;

export type Answer =
  | (Measure & { readings: Reading[] })
  /** `unsent` says that the error is the API server's, and not the hook's. */
  | (HookCall & { error: string | undefined; unsent?: boolean })
  /** With `expiresIn`, the script is run again after that time: it may have failed only because the machine was busy. */
  | { kind: 'script'; result: ScriptResult; expiresIn?: Duration };
