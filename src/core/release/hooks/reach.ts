import type { Hook } from '../../api/hooks.js';
import type { Stepping } from '../../api/release.js';
import { isScaledDown } from '../stages/scaled-down.js';
import type { Situation } from '../task.js';

const OF_NEW_PODS: Hook['when'][] = ['BeforeTraffic', 'DuringStep', 'AfterStep'];

/** Whether the new pods that this hook is about are out of its reach, so that it would fail for no fault of theirs. */
export function lacksNewPods({ when }: Hook, situation: Situation<Stepping>): boolean {
  if (OF_NEW_PODS.includes(when) && isScaledDown(situation)) return true;
  const { routing } = situation.facts;
  return when === 'DuringStep' && routing !== undefined && !(situation.release.desired.traffic && routing.serves);
}
