import type { Desired, Stepping } from '../../api/release.js';
import { stepsHash, stepsText } from '../../api/rollout.js';
import type { StepState } from '../../api/status.js';
import { timestamp } from '../../effects/time.js';
import { trafficOf } from '../../traffic/registry.js';
import { stickyIdOf } from '../../traffic/sticky.js';
import { currentStep, hasNoPause } from '../current-step.js';
import type { Situation } from '../task.js';

// Where the transition table's rows lead within the stage Stepping.

type Now = Situation<Stepping>;

export function inState({ facts, release }: Now, state: StepState, desired?: Desired): Stepping {
  const since = timestamp(facts.time.wall);
  return { ...release, state, since, passed: undefined, desired: { ...release.desired, ...desired } };
}

export function withSteps({ facts: { rollout }, release }: Now): Stepping {
  return { ...release, stepsHash: stepsHash(rollout), steps: stepsText(rollout) };
}

export function atStep(situation: Now, step: number): Stepping {
  return { ...inState({ ...situation, release: withSteps(situation) }, 'BeforeStepUpgrade'), step };
}

/** Traffic can be split only while the two sides have Services of their own. */
export function withIsolation({ release }: Now, isolated: boolean): Stepping {
  const traffic = isolated ? release.desired.traffic : undefined;
  return { ...release, desired: { ...release.desired, isolated, traffic } };
}

export function withBaseline({ facts, release }: Now): Stepping {
  return { ...release, desired: { ...release.desired, baseline: facts.workload.nextBaseline(release.desired) } };
}

export function withStepPods(situation: Now): Stepping {
  const { facts, release } = situation;
  const { replicas } = currentStep(situation);
  const { replicas: before, peak } = release.desired;
  const count = facts.workload.count.bind(facts.workload, release);
  const goesBack = count(before) > Math.max(count(replicas), count(peak));
  const pods = { replicas, peak: goesBack ? before : peak };
  const partial =
    facts.workload.replacesStablePods && Math.max(count(replicas), count(pods.peak)) < facts.workload.replicas;
  return inState(situation, 'StepUpgrade', { ...pods, partial: partial || undefined });
}

export function withStepTraffic(situation: Now): Stepping {
  const step = currentStep(situation);
  // A step that only counts pods may have been isolated for the BeforeTraffic hooks.
  const isolated = situation.release.desired.isolated && trafficOf(step) !== undefined;
  const traffic = situation.facts.routing && isolated ? trafficOf(step) : undefined;
  const stickyId = stickyIdOf(situation.facts.rollout, situation.release);
  const routed = traffic && { traffic: { ...traffic, stickyId, replicas: step.replicas ?? 1 } };
  return inState(situation, 'StepTrafficRouting', { isolated, unexposed: undefined, ...routed });
}

export function atPause(situation: Now): Stepping {
  return inState(situation, hasNoPause(situation) ? 'StepReady' : 'StepPaused');
}

export function pastPause(situation: Now): Stepping {
  return inState(situation, 'StepReady');
}
