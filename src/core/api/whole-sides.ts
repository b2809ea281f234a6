import type { PodSpec } from '../objects/kinds.js';
import { resourceId } from '../objects/object.js';
import { preStopSeconds } from '../objects/pods.js';
import { routingsOf, stepsOf, type Rollout } from './rollout.js';
import { styleOf } from './workload-kinds.js';

/** Whether each side can serve every request by the end, so that no pod need be deleted while it gets any. */
export function hasWholeSides(rollout: Rollout): boolean {
  const [style, steps] = [styleOf(rollout), stepsOf(rollout)];
  if (routingsOf(rollout).length === 0) return false;
  if (style === 'blueGreen') return steps.some(({ traffic, mirror, matches }) => traffic ?? mirror ?? matches?.[0]);
  const { replicas, traffic, matches = [] } = steps.at(-1) ?? {};
  return style === 'canary' && replicas === '100%' && traffic === '100%' && matches.length === 0;
}

/** For pods that stop at once, behind a proxy that may still send them requests. */
export function preStopWarning(rollout: Rollout, pod: PodSpec | undefined): string | undefined {
  if (!pod || preStopSeconds(pod) !== 0 || routingsOf(rollout).length === 0 || hasWholeSides(rollout)) return undefined;
  const { workloadRef } = rollout.spec;
  const whole = styleOf(rollout) === 'partition' ? '' : ', or end with a step of replicas: 100% and traffic: 100%';
  return `The pods of ${resourceId(workloadRef, workloadRef.name)} have no preStop delay, so a release loses requests unless they serve on after SIGTERM. Give them one${whole}`;
}
