import type { DateTime } from 'luxon';
import type { RolloutCondition } from '../api/status.js';
import { warning, type Report } from './report.js';
import { timestamp } from './time.js';
import type { Explanation } from './waiting.js';

/** `null` removes a condition; `undefined` leaves it as it is. */
export type ConditionUpdate = { holds: boolean; reason: string; message: string } | null | undefined;

/** A condition that says the same as before keeps its times, so that status at rest does not change. */
export function updatedConditions(
  stored: RolloutCondition[] | undefined,
  updates: Record<string, ConditionUpdate>,
  wall: DateTime,
): RolloutCondition[] {
  const now = timestamp(wall);
  return Object.entries(updates).flatMap(([type, update]) => {
    const before = stored?.find((condition) => condition.type === type);
    if (!update) return update === undefined && before ? [before] : [];
    const status = update.holds ? 'True' : 'False';
    if (before?.status === status && before.reason === update.reason && before.message === update.message)
      return [before];
    const lastTransitionTime = before?.status === status ? before.lastTransitionTime : now;
    return [{ type, status, reason: update.reason, message: update.message, lastUpdateTime: now, lastTransitionTime }];
  });
}

export function stalledReason(conditions: RolloutCondition[] | undefined): string | undefined {
  return conditions?.find(({ type, status }) => type === 'Stalled' && status === 'True')?.reason;
}

/** A stall is reported once, when it begins or its reason changes. */
export function stallWarnings(stored: RolloutCondition[] | undefined, explanation: Explanation | undefined): Report[] {
  if (!explanation?.stalled || explanation.stalled === stalledReason(stored)) return [];
  return [warning(explanation.stalled, explanation.message)];
}
