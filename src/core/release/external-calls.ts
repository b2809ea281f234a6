import type { Check } from '../analysis/checks.js';
import type { Reading } from '../analysis/reading.js';
import type { Hook } from '../api/hooks.js';

/** Reads each check over (start, end], in ms since the epoch. */
export interface Measure {
  kind: 'measure';
  start: number;
  end: number;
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
  idempotencyKey: string;
}

export interface Call {
  kind: 'call';
  hook: Hook;
  payload: HookPayload;
}

/** Slow work. A decision asks for it under an id, and goes on asking until a snapshot has the answer under that id. */
export type ExternalCall = Measure | Call;

export type Answer = (Measure & { readings: Reading[] }) | (Call & { error: string | undefined });
