import { exitName, releaseOf } from '../../core/api/position.js';
import { exitOf, hasBeenAborted, stepPositionOf } from '../../core/api/release.js';
import { hooksOf, stepsOf, subStatusOf, type Rollout } from '../../core/api/rollout.js';
import type { Match, Step } from '../../core/api/spec.js';
import type { ExitReason } from '../../core/api/status.js';
import { inWords } from '../../core/objects/text.js';
import { exitSteps } from '../../core/release/exits.js';
import type { Facts } from '../../core/release/facts.js';
import { span } from '../common/durations.js';

export type Progress = 'done' | 'current' | 'pending' | 'skipped' | 'stopped';

export interface StepView {
  step: number;
  progress: Progress;
  pods: string;
  traffic: string;
  pause: string;
}

export interface FinalisationStep {
  name: string;
  title: string;
  resource: string;
  progress: Progress;
  graceSeconds: number;
}

export interface Finalisation {
  exit: ExitReason | 'Restart';
  steps: FinalisationStep[];
}

const TITLES: Record<string, string> = {
  RestoreStableService: 'Unpin the stable Service',
  PinStableService: 'Pin the stable Service',
  FinalisingStepRouteTrafficToStable: 'Restore the route',
  FinalisingStepRouteTrafficToNew: 'Send all traffic to the new pods',
  RouteTrafficToCanary: 'Hand traffic back as stable regrows',
  RegrowStable: 'Regrow the stable pods',
  AwaitStablePods: 'Await a stable pod',
  ScaleCanary: 'Scale the new revision up',
  CreateCanaryService: 'Create the canary Service',
  RemoveCanaryService: 'Remove the canary Service',
  PinCanaryService: 'Pin the canary Service',
  RestoreCanaryService: 'Unpin the canary Service',
  DrainCanaryService: 'Take its pods out of the canary Service',
  SwitchStableService: 'Switch the Service to the new pods',
  SwitchStableServiceToPromoted: "Switch the Service to the workload's pods",
  SwitchStableServiceBack: 'Switch the Service back',
  JoinTrafficRouting: 'Join the shared route',
  LeaveTrafficRouting: 'Leave the shared route',
  ResumeWorkload: 'Resume the workload',
  ReleaseWorkloadControl: 'Remove the canary pods',
};
const HOOK_STEP = { name: 'CleanupHook', title: 'Call a Cleanup hook', graceSeconds: 0, open: true, alongside: false };

function describeMatch({ path, headers = [], queryParams = [] }: Match): string {
  const sign = (type: string): string => (type === 'RegularExpression' ? '~' : '=');
  return [
    ...(path ? [`path ${sign(path.type)} ${path.value}${path.type === 'PathPrefix' ? '*' : ''}`] : []),
    ...headers.map(({ name, type, value }) => `header ${name} ${sign(type)} ${value}`),
    ...queryParams.map(({ name, type, value }) => `query ${name} ${sign(type)} ${value}`),
  ].join(' and ');
}

export function describeTraffic({
  traffic,
  mirror,
  matches = [],
}: Pick<Step, 'traffic' | 'mirror' | 'matches'>): string {
  if (mirror !== undefined) return `copies of ${mirror}`;
  return matches.length > 0 ? matches.map(describeMatch).join(', or ') : (traffic ?? 'by pod count');
}

function describePause(rollout: Rollout, { replicas, pause }: Step, step: number): string {
  if (step === stepsOf(rollout).length && replicas === '100%' && !rollout.spec.strategy.blueGreen) return 'none';
  return pause?.duration === undefined ? 'approval' : span(pause.duration * 1000);
}

function progressOf(rollout: Rollout, step: number): Progress {
  const release = releaseOf(rollout);
  if (release.stage === 'Idle' || release.stage === 'Clearing' || exitOf(release) === 'Leftovers') return 'pending';
  const reached = stepPositionOf(release).step;
  if (step < reached) return 'done';
  if (release.stage === 'Stepping') return step === reached ? 'current' : 'pending';
  if (step > reached) return 'skipped';
  if (exitOf(release) !== 'Success') return 'stopped';
  const commanded = rollout.status?.actors?.some(({ action }) => action === 'Promoted');
  // A promotion that begins before the last step has skipped steps, whether or not anyone is named for it.
  return step < stepsOf(rollout).length || commanded ? 'skipped' : 'done';
}

export function stepViews(rollout: Rollout): StepView[] {
  return stepsOf(rollout).map((step, index) => ({
    step: index + 1,
    progress: progressOf(rollout, index + 1),
    pods: String(step.replicas),
    traffic: describeTraffic(step),
    pause: describePause(rollout, step, index + 1),
  }));
}

/** The controller's own order for this exit, and how far status says that it has come. */
export function finalisationOf(facts: Facts): Finalisation | undefined {
  const { rollout, stored } = facts;
  const { release, records } = stored;
  const exit = exitName(release);
  if (release.stage === 'Idle' || !exit) return undefined;
  const gated = exitSteps({ facts, release, records }).map(({ name, resource, action, period, alongside }) => {
    const entry = records.grace.entry(resource);
    const open = entry?.action !== action || !entry.completed;
    return {
      name,
      title: TITLES[name] ?? inWords(name.replace('FinalisingStep', '')),
      resource,
      graceSeconds: period.as('seconds'),
      open,
      alongside,
    };
  });
  const hooks = hooksOf(rollout, 'Cleanup').map(({ name }) => ({ ...HOOK_STEP, resource: `Hook/${name}` }));
  const steps = [...gated, ...hooks];
  const named = gated.filter(({ name }) => name === subStatusOf(rollout)?.finalisingStep);
  const current =
    hooks.find(({ resource }) => resource === rollout.status?.waitingFor?.resource) ??
    named.find(({ open }) => open) ??
    named[0] ??
    steps.find(({ open }) => open);
  const at = current && !hasBeenAborted(release) ? steps.indexOf(current) : steps.length;
  const progressAt = (index: number, open: boolean): Progress => {
    if (index <= at) return index < at ? 'done' : 'current';
    if (!steps.slice(at + 1, index + 1).every(({ alongside }) => alongside)) return 'pending';
    return open ? 'current' : 'done';
  };
  const shown = steps.map(({ name, title, resource, graceSeconds, open }, index) => {
    return { name, title, resource, progress: progressAt(index, open), graceSeconds };
  });
  return { exit, steps: shown };
}
