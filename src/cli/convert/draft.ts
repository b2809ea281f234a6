import type { Analysis } from '../../core/api/analysis.js';
import { hooksSchema, notificationsSchema, type Hook, type Notification } from '../../core/api/hooks.js';
import { hookErrors } from '../../core/api/validate-hooks.js';
import { ROLLOUTS, type Rollout } from '../../core/api/rollout.js';
import type { RoutingSpec, Step, Strategy } from '../../core/api/spec.js';
import { hasWholeSides } from '../../core/api/whole-sides.js';
import type { Style } from '../../core/api/workload-kinds.js';
import { copy, nonEmpty, omit, sameJson } from '../../core/objects/json.js';
import type { PodSpec } from '../../core/objects/kinds.js';
import { preStopSeconds } from '../../core/objects/pods.js';
import { checkRollout } from '../lint/check-rollout.js';
import * as z from 'zod';
import { analysisOf, commonAnalysis, MAX_CHECKS, type Check } from './checks.js';
import type { Conversion } from './conversion.js';
import type { Field, Unconvertible } from './field.js';
import { partialRollout } from './partial-rollout.js';
import { uniqueName } from './names.js';
import { recordAt, type Json } from './objects.js';

const preStop = z.object({
  sleep: z.object({ seconds: z.int() }).optional(),
  exec: z.object({ command: z.array(z.string()) }).optional(),
});
const podSchema = z.object({
  containers: z.array(z.object({ lifecycle: z.object({ preStop: preStop.optional() }).optional() })),
  terminationGracePeriodSeconds: z.int().optional(),
});

export interface DraftStep {
  step: Step;
  checks: Check[];
}

/** A Rollout in the making, the same for both rivals. */
export interface Draft {
  workloadRef: Rollout['spec']['workloadRef'];
  /** Unset if it is not in the files. */
  workload: Json | undefined;
  style: Style;
  routings: RoutingSpec[];
  steps: DraftStep[];
  hooks: Hook[];
  /** How often DuringStep hooks are called in a step with no check. */
  hookIntervalSeconds?: number;
  settings: Omit<Strategy, 'steps' | 'trafficRoutings' | 'hooks' | 'analysis'>;
  paused?: boolean;
}

/** A step with no duration awaits approval, so one that is not to wait must say so. */
export function noPause(): Step['pause'] {
  return { duration: 0 };
}

export function addHook(draft: Draft, field: Field, hook: Hook): void {
  const name = uniqueName(hook.name, (each) => draft.hooks.some((other) => other.name === each));
  const hooks = [...draft.hooks, { ...hook, name }];
  const [issue] = hooksSchema.safeParse(hooks).error?.issues ?? [];
  if (issue) field.refuse(`is past a limit for hooks: ${issue.message}`);
  // Whether BeforeTraffic has its canary Service is for the caller to know.
  const [error] = hookErrors(partialRollout({ hooks: [{ ...hook, when: 'BeforeRelease', failureLimit: 0 }] }));
  if (error) field.refuse(`gives a hook whose ${error.field.replace(/^.*?\]\./, '')} ${error.cause}`);
  draft.hooks.push(field.becomes({ ...hook, name }));
}

export function addNotification({ settings }: Draft, field: Field, notification: Notification): void {
  const earlier = settings.notifications ?? [];
  const name = uniqueName(notification.name, (each) => earlier.some((other) => other.name === each));
  const [issue] = notificationsSchema.safeParse([...earlier, { ...notification, name }]).error?.issues ?? [];
  if (issue) field.refuse(`is past a limit for notifications: ${issue.message}`);
  settings.notifications = [...earlier, field.becomes({ ...notification, name })];
}

/** Makes each step that a gate has guarded wait for approval instead. */
export function replaceByApproval(conversion: Conversion, gate: Field, steps: DraftStep[], cause: string): void {
  gate.take();
  for (const [index, { step }] of steps.entries()) {
    step.pause = {};
    if (index === 0) gate.becomes(step);
    else conversion.comment(step, `Awaits approval in place of ${gate.title}.`);
  }
  const which = steps.length === 1 ? 'The step waits' : `Each of its ${steps.length} steps waits`;
  conversion.warn(gate, `cannot be converted: ${cause}. ${which} for "sluice approve" instead`);
}

/** Names the field at fault, unless that is the gate itself. */
export function causeWithin(gate: Field, { field, message }: Unconvertible): string {
  if (field === gate) return `it ${message}`;
  const isBelow = field.manifest === gate.manifest && field.title.startsWith(`${gate.title}.`);
  return `${isBelow ? field.title.slice(gate.title.length + 1) : field.title} ${message}`;
}

function limitChecks(conversion: Conversion, { steps }: Draft): void {
  const surplus = new Set(steps.flatMap(({ checks }) => checks.slice(MAX_CHECKS).map(({ field }) => field)));
  for (const field of surplus) {
    const guarded = steps.filter(({ checks }) => checks.slice(MAX_CHECKS).some((check) => check.field === field));
    replaceByApproval(conversion, field, guarded, `a step may have only ${MAX_CHECKS} checks`);
  }
  for (const { checks } of steps) checks.splice(MAX_CHECKS);
}

/** Why the steps cannot end as they do. */
function reasonForWholeStep({ style, workload }: Draft, rollout: Rollout, last: Step): string | undefined {
  if (style !== 'blueGreen' && last.replicas === '100%' && last.pause?.duration !== 0)
    return 'A last step of 100% does not pause, so this one keeps the pause before it.';
  if (style !== 'canary' || hasWholeSides(rollout)) return undefined;
  const pod = podSchema.safeParse(recordAt(workload, 'spec.template.spec')).data as PodSpec | undefined;
  if (pod && preStopSeconds(pod) !== 0) return undefined;
  return `The pods ${pod ? 'have' : 'may have'} no preStop delay, so the last step gives the canary all traffic before they stop.`;
}

function addWholeStep(conversion: Conversion, draft: Draft, rollout: Rollout, steps: Step[]): void {
  const last = steps.at(-1);
  const reason = last && reasonForWholeStep(draft, rollout, last);
  if (!reason) return;
  const step = { replicas: '100%', traffic: draft.style === 'canary' ? '100%' : undefined, pause: noPause() };
  steps.push(step);
  conversion.comment(step, reason);
  const gate = draft.hooks.find(({ when }) => when === 'BeforePromotion');
  if (!gate || last.traffic === '100%') return;
  last.pause = {};
  conversion.comment(last, `Awaits approval in place of the hook ${gate.name}.`);
  conversion.warn(
    conversion.root,
    `the hook ${gate.name} is called only once the last step has given the new pods all traffic, so the step before waits for "sluice approve"`,
  );
}

/** Gives the strategy the analysis that most steps have, and each other step its own. */
function placeAnalyses(conversion: Conversion, draft: Draft, steps: Step[]): Analysis | undefined {
  const { hookIntervalSeconds: intervalSeconds } = draft;
  const idle = (): Analysis => ({ intervalSeconds, checks: [] });
  const analyses = draft.steps.map(({ checks }) => (checks.length > 0 ? analysisOf(conversion, checks) : undefined));
  const common = commonAnalysis(analyses) ?? (intervalSeconds ? idle() : undefined);
  for (const [index, step] of steps.entries()) {
    const own = analyses[index] ?? (common && idle());
    if (!sameJson(own, common)) step.analysis = own;
  }
  return common;
}

export function rolloutOf(conversion: Conversion, draft: Draft): object {
  const { name, namespace, root } = conversion;
  const { workloadRef, style, routings, hooks, settings, paused } = draft;
  limitChecks(conversion, draft);
  const steps = draft.steps.map(({ step }) => step);
  const strategy: Strategy = {
    enableExtraWorkloadForCanary: style === 'canary' ? true : undefined,
    ...settings,
    trafficRoutings: nonEmpty(routings),
    analysis: undefined,
    hooks: nonEmpty(hooks),
    steps,
  };
  const rollout: Rollout = {
    apiVersion: ROLLOUTS.apiVersion,
    kind: ROLLOUTS.kind,
    metadata: { name, namespace, labels: root.get('metadata', 'labels').labels() },
    spec: { workloadRef, disabled: false, strategy: { paused, [style === 'blueGreen' ? style : 'canary']: strategy } },
  };
  addWholeStep(conversion, draft, rollout, steps);
  strategy.analysis = placeAnalyses(conversion, draft, steps);
  const printed = { ...rollout, spec: omit<unknown>(rollout.spec, 'disabled') };
  conversion.input.spend(JSON.stringify(printed).length);
  for (const { severity, message } of checkRollout({ ...root.manifest, value: copy(printed) }).findings) {
    // Printing the Deployment with a Rollout that cannot be applied would leave it with no gate at all.
    if (severity === 'error') root.get('spec').refuse(`gives a Rollout that Sluice would refuse: ${message}`);
    conversion.warn(root, `in the result, ${message}`);
  }
  return printed;
}
