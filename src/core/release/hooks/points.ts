import type { Hook } from '../../api/hooks.js';
import {
  exitOf,
  type Aborted,
  type Clearing,
  type Exiting,
  type Release,
  type ReleaseState,
  type Stepping,
} from '../../api/release.js';
import { hooksOf } from '../../api/rollout.js';
import { digest } from '../../objects/json.js';
import { currentStep } from '../current-step.js';
import { ENDINGS } from '../endings.js';
import { inOrder, type Result, type Situation, type Task } from '../task.js';
import { callHook } from './call.js';
import { awaitUnwantedJobs } from './jobs.js';
import { knownRelease, type Subject } from './payload.js';
import { watchHooks } from './watch.js';

// The points at which a release waits for its hooks.

const OF_A_STEP: Hook['when'][] = ['BeforeStep', 'AfterStep'];

export function subjectOf({ facts, release }: Situation<Release>): Subject {
  return { id: release.id, revision: facts.workload.publicRevision(release), images: release.images };
}

function callInOrder(hooks: Hook[], subject: Subject): Task<ReleaseState> {
  return inOrder(...hooks.map((hook) => callHook.bind(undefined, hook, subject)));
}

/** The hooks that must succeed for the release to go on. */
export function passHooks(when: Exclude<Hook['when'], 'Cleanup' | 'DuringStep'>): Task<Stepping> {
  return (situation) => {
    const hooks = hooksOf(situation.facts.rollout, when);
    if (hooks.length === 0) return {};
    const stepDigest = digest({ ...currentStep(situation), pause: undefined, analysis: undefined }, 10);
    const ofStep = OF_A_STEP.includes(when) && { step: situation.release.step, stepDigest };
    return callInOrder(hooks, { ...subjectOf(situation), ...ofStep })(situation);
  };
}

/** What a Cleanup hook releases may be in use for as long as another hook's Job runs. */
function cleanUp(situation: Situation, hooks: Hook[], subject: Subject): Result {
  return inOrder(awaitUnwantedJobs, callInOrder(hooks, subject), awaitUnwantedJobs)(situation);
}

/** A release that was superseded had no exit of its own, so its successor calls its hooks. */
export const cleanUpSuperseded: Task<Clearing | Exiting> = (situation) => {
  const { facts, release } = situation;
  const { superseded } = release;
  if (!superseded) return awaitUnwantedJobs(situation);
  const { images } = knownRelease(facts, superseded.revision);
  return cleanUp(situation, hooksOf(facts.rollout, 'Cleanup'), { ...superseded, images });
};

export const cleanUpRelease: Task<Exiting | Aborted> = (situation) => {
  const { outcome } = ENDINGS[exitOf(situation.release) ?? 'Abort'];
  return cleanUp(situation, hooksOf(situation.facts.rollout, 'Cleanup'), { ...subjectOf(situation), outcome });
};

/** For a Rollout that is about to go: the hooks that no exit has called since its deletion began. */
export const cleanUpRollout = inOrder(watchHooks, (situation) => {
  const { facts, records } = situation;
  const hooks = hooksOf(facts.rollout, 'Cleanup').filter(({ name }) => !records.hooks.get(name)?.final);
  return cleanUp(situation, hooks, { id: facts.rollout.metadata.uid ?? '', outcome: 'Deleted' });
});
