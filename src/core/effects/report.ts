import type { Duration } from 'luxon';
import type { StepName } from './outcome.js';
import { stepTitle } from './step-titles.js';

export type StepEvent = 'started' | 'wrote' | 'waiting' | 'ended' | 'skipped';

/** Something that happened. Telemetry turns it into a log line, a metric and an Event. */
export type Report =
  | { kind: 'step'; stage: StepEvent; step: StepName; message: string; remaining?: Duration }
  | { kind: 'release'; outcome: string; message: string }
  | { kind: 'job'; when: string; failed: boolean; message: string }
  | { kind: 'notice' | 'warning'; reason: string; message: string; hook?: string };

export function stepReport(stage: StepEvent, step: StepName, detail: string, remaining?: Duration): Report {
  const { name, resource, action } = step;
  return { kind: 'step', stage, step: { name, resource, action }, message: `${stepTitle(name)}: ${detail}`, remaining };
}

export function notice(reason: string, message: string): Report {
  return { kind: 'notice', reason, message };
}

export function warning(reason: string, message: string): Report {
  return { kind: 'warning', reason, message };
}
