import type { HistoryEntry } from '../../core/api/history.js';
import type { ExitReason } from '../../core/api/status.js';
import { policyId } from '../../core/policy/in-force.js';
import { describeDryRun } from '../../core/release/dry-runs.js';
import { describeActors } from '../../core/release/names.js';
import { since } from '../common/durations.js';
import type { Summary } from './summary.js';

// How text and the page say what JSON has a fixed name for.

type Exit = ExitReason | 'Restart';

const EXITS: Record<Exit, string> = {
  Success: 'promotion',
  Rollback: 'rollback',
  Abort: 'abort',
  Restart: 'removal of the release before',
  Deleted: 'hand-back, as the Rollout is being deleted',
  Disabled: 'hand-back, as the Rollout is disabled',
  Bypassed: 'hand-back, as the workload asks for a bypass',
  ScaledToZero: 'hand-back, as the workload has no replicas',
  WorkloadDeleted: 'clean-up, as the workload is gone',
  Unheld: 'clean-up, as the workload was resumed without Sluice',
  Leftovers: 'clean-up after an earlier release',
};

const STATES: Record<string, string> = { Restarting: 'StartingOver', Unseen: 'NotSeenYet', Finalising: 'CleaningUp' };

export function describeExit(exit: Exit): string {
  return EXITS[exit];
}

/** One word, so that `list` keeps its columns. */
export function stateName(state: string): string {
  return STATES[state] ?? state;
}

/** Such as "revision 0e34600886 (shop:v2)". */
export function describeRevision({ revision, images = [] }: Pick<Summary, 'revision' | 'images'>): string | undefined {
  return revision && `revision ${revision}${images.length > 0 ? ` (${images.join(', ')})` : ''}`;
}

/** Such as "2/3". */
export function describeStep({ step, stepCount }: Pick<Summary, 'step' | 'stepCount'>): string | undefined {
  return step ? [step, stepCount].filter(Boolean).join('/') : undefined;
}

export function describeRequirer(policy: string | undefined): string {
  return policy ? ` (required by ${policyId(policy)})` : '';
}

/** What a release was for, why it ended and who steered it, each under a label, as far as that is known. */
export function releaseDetails({
  changeCause,
  reason,
  actors,
  overridden,
  abortedWith,
  dryRuns = [],
}: Pick<HistoryEntry, 'changeCause' | 'reason' | 'actors' | 'overridden' | 'abortedWith' | 'dryRuns'>): [
  label: string,
  text: string,
][] {
  const lines = {
    Cause: changeCause,
    Reason: reason,
    'Aborted with': abortedWith && `Rollout ${abortedWith} of its group`,
    Override: overridden ? 'let through windows and freezes by an approver' : undefined,
    Actors: actors && describeActors(actors),
  };
  return [
    ...Object.entries(lines).flatMap(([label, text]): [string, string][] => (text ? [[label, text]] : [])),
    ...dryRuns.map((each): [string, string] => ['Dry run', describeDryRun(each)]),
  ];
}

/** Such as "at step 2, after 3m, 1h ago". */
export function describeEnd({ step, startedAt, endedAt }: HistoryEntry, now: number): string {
  return `${step ? `at step ${step}, ` : ''}after ${since(startedAt, Date.parse(endedAt))}, ${since(endedAt, now)} ago`;
}
