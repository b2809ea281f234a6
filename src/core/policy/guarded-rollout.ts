import { analysisAt } from '../analysis/checks.js';
import { ABORT, APPROVE, CHECKPOINT, DETACHED, OVERRIDE, PROMOTE, SHARED_ROUTE } from '../api/keys.js';
import { groupNameOf, hooksOf, stepsOf, strategyOf, strategyPath, type Rollout } from '../api/rollout.js';
import type { Step } from '../api/spec.js';
import { omit, sameJson } from '../objects/json.js';
import { policiesOf, policyId } from './in-force.js';

/** A write to a Rollout. Both versions are under their policies. */
export interface RolloutChange {
  /** Unset for a creation. */
  before: Rollout | undefined;
  after: Rollout;
  /** Whether it holds its workload. */
  held: boolean;
}

/** The annotations that only an approver may set, and what each does. */
export const GUARDED_ANNOTATIONS = {
  [APPROVE]: 'approve a step of',
  [PROMOTE]: 'promote',
  [OVERRIDE]: 'override the windows and freezes of',
  [DETACHED]: 'detach',
  [CHECKPOINT]: 'restore a checkpoint into',
};

/** These let nothing through. */
const FREE_FIELDS = ['notifications', 'progressDeadlineSeconds', 'abortOnDeadline'];

function annotation(rollout: Rollout | undefined, key: string): string | undefined {
  return rollout?.metadata.annotations?.[key];
}

function hasAll<T>(after: T[], before: T[]): boolean {
  return before.every((each) => after.some((other) => sameJson(each, other)));
}

function keepsStep({ pause, ...before }: Step, { pause: newPause, ...after }: Step = {}): boolean {
  return sameJson(before, after) && (newPause?.duration ?? Infinity) >= (pause?.duration ?? Infinity);
}

function keepsChecks(before: Rollout, after: Rollout, step: number): boolean {
  const [{ checks, ...settings }, { checks: newChecks, ...newSettings }] = [
    analysisAt(before, step),
    analysisAt(after, step),
  ];
  return checks.length === 0 || (sameJson(settings, newSettings) && hasAll(newChecks, checks));
}

/** A part that an edit changes, other than by a longer pause or a further check or hook. */
function weakenedPart(before: Rollout, after: Rollout): string | undefined {
  const [steps, newSteps] = [stepsOf(before), stepsOf(after)];
  const rest = (rollout: Rollout): Record<string, unknown> =>
    omit<unknown>(strategyOf(rollout), 'steps', 'analysis', 'hooks', ...FREE_FIELDS);
  const [fields, newFields] = [rest(before), rest(after)];
  const kept = {
    workloadRef: sameJson(before.spec.workloadRef, after.spec.workloadRef),
    strategy: strategyPath(before) === strategyPath(after),
    steps: steps.length === newSteps.length && steps.every((step, index) => keepsStep(step, newSteps[index])),
    analysis: steps.every((_step, index) => keepsChecks(before, after, index + 1)),
    hooks: hasAll(hooksOf(after), hooksOf(before)),
    group: groupNameOf(before) === groupNameOf(after),
    [SHARED_ROUTE]: annotation(before, SHARED_ROUTE) === annotation(after, SHARED_ROUTE),
    ...Object.fromEntries(
      Object.keys({ ...fields, ...newFields }).map((key) => [key, sameJson(fields[key], newFields[key])]),
    ),
  };
  return Object.entries(kept).find(([, same]) => !same)?.[0];
}

/** Each gives what a change does, as words that the Rollout's name follows. */
const ACTS: ((change: RolloutChange) => string | false | undefined)[] = [
  ({ before, after }) =>
    Object.entries(GUARDED_ANNOTATIONS).find(
      ([key]) => ![undefined, annotation(before, key)].includes(annotation(after, key)),
    )?.[1],
  ({ before, after }) => before && !sameJson(before.status, after.status) && 'approve, jump or write status in',
  ({ before, after }) => before && after.spec.disabled && !before.spec.disabled && 'disable',
  ({ before, after }) => {
    const kept = policiesOf(after).map(({ metadata }) => metadata.name);
    const lost = before && policiesOf(before).find(({ metadata }) => !kept.includes(metadata.name));
    return lost && `change the labels by which ${policyId(lost.metadata.name)} selects`;
  },
  ({ before, after, held }) => held && before?.spec.strategy.paused && !after.spec.strategy.paused && 'resume',
  // Once the Rollout lets go, only the abort keeps its revision from going out.
  ({ before, after, held }) =>
    held &&
    (after.spec.disabled || after.metadata.deletionTimestamp !== undefined) &&
    annotation(before, ABORT) !== undefined &&
    annotation(before, ABORT) !== annotation(after, ABORT) &&
    'withdraw the abort of',
  ({ before, after, held }) => {
    const part = held && before && weakenedPart(before, after);
    return part && `change, while a revision is held, the ${part} of`;
  },
];

/** What a write does that only an approver may, if anything. */
export function guardedRolloutAct(change: RolloutChange): string | undefined {
  const act = ACTS.map((each) => each(change)).find(Boolean);
  return act ? act : undefined;
}
