import { DateTime } from 'luxon';
import { APPROVE } from '../api/keys.js';
import { stepsOf } from '../api/rollout.js';
import type { Step } from '../api/spec.js';
import type { Position } from '../api/status.js';
import { DONE, wait, writeOrDone, type Outcome, type Wait } from '../effects/outcome.js';
import { sameJson } from '../objects/json.js';
import { trafficOf } from '../traffic/registry.js';
import type { Stable } from '../workloads/workload.js';
import type { Context } from './context.js';
import { passHooks } from './hook-points.js';
import { hooksAt } from './hooks.js';
import { approve, isApproved, readInputs, reasonToSkip } from './inputs.js';
import { guardTraffic, keepIsolation, keepPods, keepSharedRoute, keepTraffic } from './orders.js';
import { labelNextPod, labelSparedPod } from './pod-labels.js';
import { enterStep, moveTo } from './position.js';
import { setupProblem } from './problems.js';
import { passChecks } from './verdicts.js';

export function frozenWait({ resource }: Context): Wait {
  return wait('Paused', resource, 'spec.strategy.paused to be unset', { nature: 'planned' });
}

function orderPods({ workload }: Context, position: Position, { replicas }: Step): void {
  const most = Math.max(workload.count(position, replicas), workload.count(position, position.peak));
  if (workload.count(position, position.replicas) > most) position.peak = position.replicas;
  position.replicas = replicas;
}

function orderTraffic(context: Context, position: Position, step: Step): void {
  const { routing, grace } = context;
  const traffic = trafficOf(step);
  if (!routing || !traffic || !position.isolated) return;
  if (!position.traffic) for (const split of routing.splits) grace.reopen(split.canaryResource);
  // If someone else has just made this very change, it still needs its period.
  if (!sameJson({ ...position.traffic, replicas: undefined }, traffic))
    for (const resource of routing.routeResources) grace.expect(resource, 'plan');
  position.traffic = { ...traffic, replicas: step.replicas ?? 1 };
}

/** Puts the step's Services, pods and traffic in place, in that order, and keeps them there. */
function establish(context: Context, position: Position, step: Step, stable: Stable): Outcome {
  const entering = position.state === 'BeforeStepUpgrade' && !context.frozen;
  const hooks = entering ? passHooks(context, position, 'BeforeStep') : DONE;
  const leaves = (state: Position['state']): boolean =>
    position.state === state && !context.frozen && hooks.kind === 'done';

  if (leaves('BeforeStepUpgrade')) position.isolated = trafficOf(step) !== undefined;
  // A step that replaces every pod leaves nothing to pin to. Scaling down can make any step such a one.
  const coming = leaves('BeforeStepUpgrade') ? step.replicas : undefined;
  if (![position.replicas, coming].every((replicas) => context.workload.keepsStable(position, replicas)))
    position.isolated &&= false;
  if (!position.isolated) position.traffic = undefined;
  const isolation = keepIsolation(context, position, stable.revision);
  if (isolation.kind !== 'done') return isolation;

  if (leaves('BeforeStepUpgrade')) {
    orderPods(context, position, step);
    moveTo(context, position, 'StepUpgrade');
  }
  const pods = keepPods(context, position);
  if (pods.kind === 'write') return pods;
  const label = pods.kind === 'done' ? labelNextPod(context, position) : undefined;
  if (label) return writeOrDone(label);

  if (pods.kind === 'done' && leaves('StepUpgrade')) {
    orderTraffic(context, position, step);
    moveTo(context, position, 'StepTrafficRouting');
  }
  // While pods are awaited, the traffic of the step before is still kept.
  const traffic = keepTraffic(context, position);
  if (traffic.kind === 'write') return traffic;
  const shared = pods.kind === 'done' && position.replicas !== undefined ? keepSharedRoute(context) : DONE;
  if (shared.kind === 'write') return shared;
  return [pods, traffic, shared].find(({ kind }) => kind !== 'done') ?? hooks;
}

function pause(context: Context, position: Position, step: Step): Outcome {
  const { resource, rollout, time } = context;
  const last = position.step === stepsOf(rollout).length && !rollout.spec.strategy.blueGreen;
  if (position.state === 'StepReady' || (last && step.replicas === '100%')) return DONE;
  const entering = position.state !== 'StepPaused';
  if (entering) moveTo(context, position, 'StepPaused');
  if (isApproved(context, position)) {
    approve(context, position);
    return DONE;
  }
  const seconds = step.pause?.duration;
  const until = seconds === undefined ? undefined : DateTime.fromISO(position.stateSince).plus({ seconds });
  if (until && until <= time.wall) return DONE;
  if (until) context.wakeUps.push(until.diff(time.wall));
  const waiting = until
    ? wait('TimedPause', resource, `the end of a ${seconds ?? 0}s pause`, { until, nature: 'planned' })
    : wait(
        'Approval',
        resource,
        `approval: annotate ${APPROVE}=${context.workload.publicRevision(position)}/${position.step}`,
        { nature: 'planned' },
      );
  if (entering) context.notice('StepPaused', `Step ${position.step} is in place; waiting for ${waiting.message}`);
  return waiting;
}

/** What a step that is in place must get through: its checks, its pause, and its hooks. */
function pass(context: Context, position: Position, step: Step): Outcome {
  const checked = passChecks(context, position);
  if (context.frozen) return frozenWait(context);
  const paused = checked.kind === 'done' ? pause(context, position, step) : checked;
  if (paused.kind !== 'done') return paused;
  if (position.state !== 'StepReady') moveTo(context, position, 'StepReady');
  return passHooks(context, position, 'AfterStep');
}

function walk(context: Context, position: Position, stable: Stable): Outcome {
  const steps = stepsOf(context.rollout);
  for (let step = steps[position.step - 1]; step; step = steps[position.step - 1]) {
    const established = establish(context, position, step, stable);
    if (established.kind !== 'done') return established;
    const passed = pass(context, position, step);
    if (passed.kind !== 'done') return passed;
    if (position.step === steps.length) return passHooks(context, position, 'BeforePromotion');
    enterStep(context, position, position.step + 1);
  }
  throw new Error(`status.position.step is ${position.step}, and the Rollout has ${steps.length} steps`);
}

/** The steps' checks and hooks are skipped with them. The release's own hooks are not. */
function skipSteps(context: Context, position: Position, reason: string): Outcome {
  const begun = position.state === 'Initializing' ? passHooks(context, position, 'BeforeRelease') : DONE;
  const hooks = begun.kind === 'done' ? passHooks(context, position, 'BeforePromotion') : begun;
  if (hooks.kind === 'done') context.notice('StepsSkipped', `Skipping the remaining steps, because ${reason}`);
  const guarded = hooks.kind === 'done' ? DONE : guardTraffic(context, position);
  return guarded.kind === 'done' ? hooks : guarded;
}

/** Goes through every state that needs no wait. Done means that the revision is to be promoted. */
export function runSteps(context: Context, position: Position, stable: Stable | Wait): Outcome {
  const skip = context.frozen ? undefined : reasonToSkip(context, position);
  if (skip) return skipSteps(context, position, skip);
  const starting = position.state === 'Initializing';
  if (!starting) readInputs(context, position);
  const guarded = guardTraffic(context, position);
  if (guarded.kind !== 'done') return guarded;
  const problem = setupProblem(context, starting);
  if (problem) return problem;
  if (stable.kind === 'wait') return stable;
  if (starting && context.frozen && hooksAt(context, 'BeforeRelease').length > 0) return frozenWait(context);
  const hooks = starting ? passHooks(context, position, 'BeforeRelease') : DONE;
  if (hooks.kind !== 'done') return hooks;
  const spared = starting ? labelSparedPod(context, position) : undefined;
  if (spared) return writeOrDone(spared);
  if (starting) enterStep(context, position, 1);
  return walk(context, position, stable);
}
