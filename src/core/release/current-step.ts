import { DateTime } from 'luxon';
import { APPROVE } from '../api/keys.js';
import type { Stepping } from '../api/release.js';
import { hooksOf, stepsOf } from '../api/rollout.js';
import type { Step } from '../api/spec.js';
import { wait, type Wait } from '../effects/outcome.js';
import { trafficOf } from '../traffic/registry.js';
import type { Situation } from './task.js';

type Now = Situation<Stepping>;

/** The stage checks that the step exists before it does anything else with it. */
export function currentStep({ facts, release }: Now): Step {
  return stepsOf(facts.rollout)[release.step - 1] ?? {};
}

export function isLastStep({ facts, release }: Now): boolean {
  return release.step === stepsOf(facts.rollout).length;
}

export function hasHooksBeforeTraffic({ facts, release }: Now): boolean {
  return release.desired.unexposed === true && hooksOf(facts.rollout, 'BeforeTraffic').length > 0;
}

/** A step that replaces every pod leaves nothing to pin the stable Service to, so it cannot split traffic. */
export function needsIsolation(situation: Now): boolean {
  const { facts, release } = situation;
  const step = currentStep(situation);
  const { replicas, peak } = release.desired;
  const counts = [
    { replicas, peak },
    { replicas: step.replicas, peak },
  ];
  const splits = trafficOf(step) !== undefined || hasHooksBeforeTraffic(situation);
  return splits && counts.every((each) => facts.workload.keepsStable(release, each));
}

export function hasNoPause(situation: Now): boolean {
  const whole = isLastStep(situation) && currentStep(situation).replicas === '100%';
  return whole && !situation.facts.workload.pausesAtFullSize;
}

export function isApproved({ facts, release }: Now): boolean {
  return facts.commands[APPROVE] === `${release.revision}/${release.step}`;
}

/** What a release in the state StepPaused still waits for. */
export function pauseWait(situation: Now): Wait | undefined {
  if (hasNoPause(situation) || isApproved(situation)) return undefined;
  const { facts, release } = situation;
  const seconds = currentStep(situation).pause?.duration;
  if (seconds === undefined) {
    const value = `${facts.workload.publicRevision(release)}/${release.step}`;
    return wait('Approval', facts.resource, `approval: annotate ${APPROVE}=${value}`, { nature: 'planned' });
  }
  const until = DateTime.fromISO(release.since).plus({ seconds });
  if (until <= facts.time.wall) return undefined;
  return wait('TimedPause', facts.resource, `the end of a ${seconds}s pause`, { until, nature: 'planned' });
}
