import { Duration } from 'luxon';
import type { RolloutStatus } from '../api/status.js';
import { sameJson } from '../objects/json.js';

/** Most waits are over sooner than this, and telling of each would double the writes. A slow API server is told less. */
export function narrationDelay(lastWriteMs: number): Duration {
  return Duration.fromMillis(Math.min(Math.max(250, 10 * lastWriteMs), 2000));
}

function substance(status: RolloutStatus | undefined): unknown[] {
  const {
    position,
    graceExpectations,
    history,
    phase,
    observedGeneration,
    analysis,
    hooks,
    conditions = [],
  } = status ?? {};
  const verdicts = conditions.map(({ type, status: holds, reason }) => [
    type,
    holds,
    type === 'Stalled' && holds === 'True' && reason,
  ]);
  return [position, graceExpectations, history, phase, observedGeneration, analysis, hooks, verdicts];
}

/** Whether `next` only tells more of a release that is where it was. Nothing depends on that being stored. */
export function onlyNarrates(stored: RolloutStatus | undefined, next: RolloutStatus): boolean {
  return next.position !== undefined && sameJson(substance(stored), substance(next));
}
