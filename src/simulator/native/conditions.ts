import type { KubeObject } from '../../core/objects/object.js';
import { VirtualClock } from '../clock.js';

export interface TimedCondition {
  type: string;
  status: string;
  reason?: string;
  message?: string;
  lastTransitionTime?: string;
}

export function conditionOf(object: KubeObject | undefined, type: string): TimedCondition | undefined {
  const { status } = (object ?? {}) as { status?: { conditions?: TimedCondition[] } };
  return status?.conditions?.find((each) => each.type === type);
}

/** Gives a condition its lastTransitionTime, which moves only when its status differs from what the object has. */
export function stamped(clock: VirtualClock, object: KubeObject, condition: TimedCondition): TimedCondition {
  const earlier = conditionOf(object, condition.type);
  const since = earlier?.status === condition.status ? earlier.lastTransitionTime : undefined;
  return Object.assign({ lastTransitionTime: since ?? clock.timestamp() }, condition);
}
