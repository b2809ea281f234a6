import { DateTime } from 'luxon';
import type { Stepping } from '../api/release.js';
import { stepsOf } from '../api/rollout.js';
import { wait, type Wait } from '../effects/outcome.js';
import { sameJson } from '../objects/json.js';
import { hasApprovers } from '../policy/approvers.js';
import { policiesOf, policyId } from '../policy/in-force.js';
import { closureOf } from '../policy/windows.js';
import { trafficOf } from '../traffic/registry.js';
import { ENDINGS } from './endings.js';
import { isInRollbackWindow } from './history.js';
import { command } from './names.js';
import { policyProblem } from './policies.js';
import { onlyIf, withWakeUp, type Situation, type Task } from './task.js';

// What the windows and freezes of a Rollout's policies mean for its release.

type Now = Situation<Stepping>;

/** A return to what served before is how an incident ends, so it may begin at any time. */
function isRollback(now: Now): boolean {
  const { revision, alreadyUpdated } = now.release;
  const promotion = now.records.history.find(({ outcome }) => outcome === ENDINGS.Success.outcome);
  return alreadyUpdated !== undefined || promotion?.replaces === revision || isInRollbackWindow(now);
}

/** Why the release may not add pods or traffic now, and until when. */
export function scheduleWait(now: Now): Wait | undefined {
  const { rollout, resource, time } = now.facts;
  if (!rollout.inForce) return undefined;
  const problem = policyProblem(rollout, resource);
  if (problem || now.release.overridden || isRollback(now)) return problem;
  const closure = closureOf(policiesOf(rollout), time.wall.toMillis());
  if (!closure) return undefined;
  const { freeze, opens } = closure;
  const [policy, until] = [policyId(closure.policy), DateTime.fromMillis(closure.until, { zone: 'utc' })];
  const cause = freeze
    ? `the end of a freeze of ${policy}${freeze.reason ? ` (${freeze.reason})` : ''}`
    : `a window of ${policy}`;
  const when = opens
    ? `it goes on at ${until.toISO({ suppressMilliseconds: true }) ?? ''}`
    : "the windows of this Rollout's policies do not overlap in the next two weeks";
  const advice = policiesOf(rollout).some(hasApprovers)
    ? `, or when an approver runs ${command(rollout, 'override')}`
    : '';
  const message = `${cause}; ${when}${opens ? advice : ''}`;
  return wait(freeze ? 'Freeze' : 'Window', policy, message, { until, nature: opens ? 'planned' : 'fault' });
}

export const awaitWindow: Task<Stepping> = (now) => withWakeUp(now, scheduleWait(now));

/** Whether a step would give the new revision more than it has. A jump back, say, does not. */
function addsExposure({ facts: { rollout, workload, routing }, release }: Now, index: number): boolean {
  const step = stepsOf(rollout)[index - 1] ?? {};
  const { replicas, peak, traffic } = release.desired;
  const count = workload.count.bind(workload, release);
  if (count(step.replicas) > Math.max(count(replicas), count(peak))) return true;
  const next = routing && trafficOf(step);
  // With no split, the new pods get their share of the stable Service's requests.
  if (!next) return release.desired.isolated === true;
  const atMost = (key: 'weight' | 'mirror'): boolean => (next[key] ?? 0) <= (traffic?.[key] ?? 0);
  return !(atMost('weight') && atMost('mirror') && (!next.matches || sameJson(next.matches, traffic?.matches)));
}

/** Waits if the step that is `ahead` of the current one adds pods or traffic. */
export function awaitWindowFor(ahead: 0 | 1): Task<Stepping> {
  return onlyIf(
    (now) => now.facts.rollout.inForce !== undefined && addsExposure(now, now.release.step + ahead),
    awaitWindow,
  );
}
