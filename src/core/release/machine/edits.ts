import { namesOtherWorkload, pendingEdits } from '../../api/as-released.js';
import { setupOf } from '../../api/position.js';
import { isStarting, type Release, type Stepping } from '../../api/release.js';
import { recordedSteps, stepsHash, stepsOf, stepsText } from '../../api/rollout.js';
import type { Step } from '../../api/spec.js';
import { sameJson } from '../../objects/json.js';
import { hasHooksBeforeTraffic } from '../current-step.js';
import type { Facts } from '../facts.js';
import type { Situation } from '../task.js';

// What an edit to the Rollout means for a release that is running.

type Now = Situation<Stepping>;

/** Whether the release will take up an edited style or routing, once it has removed what it set up under the old. */
export function takesNewSetup({ facts: { rollout }, release }: Situation<Release>): boolean {
  return !namesOtherWorkload(rollout) && pendingEdits(rollout, release).length > 0;
}

/** The facts were gathered for the setup that the release had before, so nothing more can be decided on them. */
export function hasOutdatedFacts({ facts, release }: Situation): boolean {
  return (
    release.stage === 'Clearing' &&
    (!sameJson(release.setup, setupOf(facts.rollout)) || release.sharedRoute !== facts.shared?.name)
  );
}

/** One apply brings the template a moment before the Rollout, and the release must not go on as it began in that moment. */
export function mustStartAgain(now: Now): boolean {
  const { facts, release } = now;
  if (release.revision !== facts.workload.revision) return false;
  if (release.state === 'StepUpgrade' && !release.desired.isolated && hasHooksBeforeTraffic(now)) return true;
  if (!isStarting(release)) return false;
  const count = facts.workload.count.bind(facts.workload, release);
  const tooMany =
    release.stepsHash !== stepsHash(facts.rollout) &&
    count(release.desired.replicas) > count(stepsOf(facts.rollout)[0]?.replicas);
  return tooMany || takesNewSetup(now);
}

const needsApproval = (step: Step | undefined): boolean => step !== undefined && step.pause?.duration === undefined;

function isSameStep(a: Step | undefined, b: Step | undefined): boolean {
  return sameJson({ ...a, pause: undefined }, { ...b, pause: undefined });
}

/** The first step that needs an approval which nobody has been asked for, if it comes no later than `upTo`. */
function addedApproval({ facts, release }: Now, upTo: number): number | undefined {
  const [earlier, steps] = [recordedSteps(release), stepsOf(facts.rollout)];
  if (!earlier) return undefined;
  const passed = release.state === 'StepReady' ? release.step : release.step - 1;
  const given = new Set(earlier.slice(0, passed).filter(needsApproval));
  const isEditOf = (old: Step | undefined, index: number): boolean =>
    needsApproval(old) &&
    (index < passed || earlier.length === steps.length) &&
    !steps.some((each) => isSameStep(each, old));
  const index = steps.slice(0, upTo).findIndex((step, at) => {
    if (!needsApproval(step)) return false;
    const same = [...given].find((each) => isSameStep(each, step));
    return !(same ? given.delete(same) : isEditOf(earlier[at], at));
  });
  return index < 0 ? undefined : index + 1;
}

export function approvalAddedBehind(now: Now): boolean {
  const { state, step, steps } = now.release;
  return (
    steps !== stepsText(now.facts.rollout) && addedApproval(now, state === 'StepReady' ? step : step - 1) !== undefined
  );
}

/** The current step, wherever it has moved to. If it has changed: the same if that keeps its pods, else the first that does. */
function matchingStep({ facts: { rollout, workload }, release }: Now): number {
  const steps = stepsOf(rollout);
  const current = recordedSteps(release)?.[release.step - 1];
  const [moved] = steps
    .flatMap((step, index) => (current && isSameStep(step, current) ? [index + 1] : []))
    .sort((a, b) => Math.abs(a - release.step) - Math.abs(b - release.step));
  if (moved) return moved;
  const have = workload.count(release, release.desired.replicas);
  const enough = steps.map(({ replicas }) => workload.count(release, replicas) >= have);
  if (enough[release.step - 1]) return release.step;
  return enough.includes(true) ? enough.indexOf(true) + 1 : enough.length;
}

export function stepAfterEdit(now: Now): number {
  if (isStarting(now.release)) return 1;
  const step = matchingStep(now);
  return addedApproval(now, step) ?? step;
}

/** Whether an edit has changed which step a number means, so that an approval given by number may be for another. */
export function renumbersSteps(facts: Facts): boolean {
  const { release, records } = facts.stored;
  if (release.stage !== 'Stepping' || release.steps === undefined || release.steps === stepsText(facts.rollout))
    return false;
  return (
    recordedSteps(release)?.length !== stepsOf(facts.rollout).length ||
    stepAfterEdit({ facts, release, records }) !== release.step
  );
}
