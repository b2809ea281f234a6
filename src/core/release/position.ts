import { stepsOf, type Rollout } from '../api/rollout.js';
import type { Position } from '../api/status.js';
import { timestamp } from '../effects/time.js';
import type { Context } from './context.js';

export function moveTo({ time }: Context, position: Position, state: Position['state']): void {
  position.state = state;
  position.stateSince = timestamp(time.wall);
}

export function enterStep(context: Context, position: Position, step: number): void {
  position.step = step;
  moveTo(context, position, 'BeforeStepUpgrade');
  context.notice('StepStarted', `Step ${step} of ${stepsOf(context.rollout).length}`);
}

export function nextStep(rollout: Rollout, { step }: Position): number {
  return step < stepsOf(rollout).length ? step + 1 : -1;
}
