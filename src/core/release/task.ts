import type { Duration } from 'luxon';
import type { ReleaseState } from '../api/release.js';
import { DONE, type Outcome, type Wait } from '../effects/outcome.js';
import type { Report } from '../effects/report.js';
import { runGate } from '../grace/gate.js';
import type { GatedStep } from '../grace/gated-step.js';
import type { Job } from '../objects/kinds.js';
import type { ExternalCall } from './external-calls.js';
import type { Facts, Records } from './facts.js';
import type { ReleaseEvent } from './machine/events.js';

/** All that a task or a transition may read. */
export interface Situation<R extends ReleaseState = ReleaseState> {
  readonly facts: Facts;
  readonly release: R;
  readonly records: Records;
}

/** What a task came to. With no outcome, it is done. An event asks the transition table for the release's next state. */
export interface Result {
  readonly outcome?: Outcome | ReleaseEvent;
  /** Those that it replaces. */
  readonly records?: Partial<Records>;
  readonly reports?: Report[];
  readonly calls?: [id: string, call: ExternalCall][];
  /** The Jobs to create, once status has their names. */
  readonly jobs?: Job[];
  readonly wakeUps?: Duration[];
  /** The name of the gated step that is not done. */
  readonly stoppedAt?: string;
}

/** One piece of a stage's work. It changes nothing: what it wants to happen is in its result. */
export type Task<R extends ReleaseState> = (situation: Situation<R>) => Result;

/** Both results as one, with the outcome of the second. */
export function merge(first: Result, second: Result): Result {
  const both = <T>(a: T[] | undefined, b: T[] | undefined): T[] | undefined => (a && b ? [...a, ...b] : (a ?? b));
  return {
    outcome: second.outcome,
    records: first.records ? { ...first.records, ...second.records } : second.records,
    reports: both(first.reports, second.reports),
    calls: both(first.calls, second.calls),
    jobs: both(first.jobs, second.jobs),
    wakeUps: both(first.wakeUps, second.wakeUps),
    stoppedAt: second.stoppedAt ?? first.stoppedAt,
  };
}

/** The situation as the next task sees it. */
export function after<R extends ReleaseState>(situation: Situation<R>, { records }: Result): Situation<R> {
  return records ? { ...situation, records: { ...situation.records, ...records } } : situation;
}

/** Stops at the first task that is not done. */
export function inOrder<R extends ReleaseState>(...tasks: Task<R>[]): Task<R> {
  return (situation) => {
    let result: Result = {};
    for (const task of tasks) {
      result = merge(result, task(after(situation, result)));
      if ((result.outcome ?? DONE).kind !== 'done') break;
    }
    return result;
  };
}

/** Runs `meanwhile` only while `task` waits. Its writes are made, and its wait is told of in place of a planned one. */
export function whileWaiting<R extends ReleaseState>(task: Task<R>, meanwhile: Task<R>): Task<R> {
  return (situation) => {
    const first = task(situation);
    if (first.outcome?.kind !== 'wait') return first;
    const result = merge(first, meanwhile(after(situation, first)));
    const { kind } = result.outcome ?? DONE;
    const hidden = kind === 'done' || (kind === 'wait' && first.outcome.nature !== 'planned');
    return hidden ? { ...result, outcome: first.outcome } : result;
  };
}

/** For a wait that ends at a time of day. */
export function withWakeUp({ facts }: Situation, outcome: Wait | undefined): Result {
  return { outcome, wakeUps: outcome?.until && [outcome.until.diff(facts.time.wall)] };
}

export function onlyIf<R extends ReleaseState>(applies: (situation: Situation<R>) => boolean, task: Task<R>): Task<R> {
  return (situation) => (applies(situation) ? task(situation) : {});
}

/** Takes these steps through the gate. */
export function gated<R extends ReleaseState>(stepsFor: (situation: Situation<R>) => GatedStep[]): Task<R> {
  return (situation) => {
    const { grace, ...result } = runGate(stepsFor(situation), situation.records.grace);
    return { ...result, records: { grace } };
  };
}
