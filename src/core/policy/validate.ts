import { IANAZone } from 'luxon';
import { analysisErrors } from '../analysis/validate.js';
import type { Sources } from '../analysis/source.js';
import type { Presets } from '../api/analysis.js';
import type { FieldError } from '../api/field-error.js';
import type { PolicySpec, RolloutPolicy, Window } from '../api/policy.js';
import { ROLLOUTS, type Rollout } from '../api/rollout.js';
import { destinationErrors } from '../api/validate-hooks.js';
import { labelErrors } from '../api/validate-names.js';
import { sizeError, specErrors } from '../api/validate.js';
import { DEPLOYMENTS } from '../objects/kinds.js';
import { memoized } from '../objects/memo.js';
import { fitName } from '../objects/object.js';
import { timeOfDay } from './windows.js';

function* selectorErrors(selector: PolicySpec['rolloutSelector'], at: string): Generator<FieldError> {
  const { matchLabels = {}, matchExpressions = [] } = selector ?? {};
  yield* labelErrors(matchLabels, `${at}.matchLabels`);
  for (const [index, { key, operator, values = [] }] of matchExpressions.entries()) {
    const field = `${at}.matchExpressions[${index}]`;
    for (const value of values.length > 0 ? values : ['']) yield* labelErrors({ [key]: value }, field);
    if (operator.endsWith('In') !== values.length > 0)
      yield {
        field: `${field}.values`,
        cause: `${values.length > 0 ? 'may not be set' : 'is required'} for ${operator}`,
      };
  }
}

function* windowErrors(window: Window, at: string): Generator<FieldError> {
  const [from, to] = [window.from, window.to].map(timeOfDay);
  const malformed = (text: string): string => `must be a time of day such as "09:00", not ${JSON.stringify(text)}`;
  if (from === undefined || from === timeOfDay('24:00')) yield { field: `${at}.from`, cause: malformed(window.from) };
  if (to === undefined) yield { field: `${at}.to`, cause: malformed(window.to) };
  else if (from === to) yield { field: `${at}.to`, cause: 'is the same as from; a whole day is "00:00" to "24:00"' };
  if (!IANAZone.create(window.timeZone ?? 'UTC').isValid) {
    const cause = `must be an IANA time zone such as Europe/Berlin, not ${JSON.stringify(window.timeZone)}`;
    yield { field: `${at}.timeZone`, cause };
  }
}

function* approverErrors({ groups = [], users = [] }: NonNullable<PolicySpec['approvers']>): Generator<FieldError> {
  if (groups.length + users.length === 0)
    yield { field: 'spec.approvers', cause: 'needs a group or a user; leave it out to let anyone approve' };
  for (const [list, names] of Object.entries({ groups, users }))
    for (const [index, name] of names.entries())
      if (name !== name.trim() || /[\p{Cc}\p{Cs}]/u.test(name))
        yield { field: `spec.approvers.${list}[${index}]`, cause: 'has a control character, or a space at an end' };
}

function* errorsInLimits({ metadata: { name }, spec }: RolloutPolicy): Generator<FieldError> {
  if (fitName(name) !== name) yield { field: 'metadata.name', cause: 'may be at most 63 characters long' };
  yield* selectorErrors(spec.namespaceSelector, 'spec.namespaceSelector');
  yield* selectorErrors(spec.rolloutSelector, 'spec.rolloutSelector');
  if (spec.approvers) yield* approverErrors(spec.approvers);
  for (const [index, window] of (spec.windows ?? []).entries()) yield* windowErrors(window, `spec.windows[${index}]`);
  for (const [index, { from, to }] of (spec.freezes ?? []).entries())
    if (!(Date.parse(from) < Date.parse(to))) yield { field: `spec.freezes[${index}].to`, cause: 'must be after from' };
}

/** What is wrong with a policy, other than in what it adds to a Rollout. That is judged again with each Rollout. */
export const limitErrors = memoized((policy: RolloutPolicy): FieldError[] => {
  const tooLong = sizeError(policy.spec);
  return tooLong ? [tooLong] : [...errorsInLimits(policy)];
});

/** A part of a policy, as the strategy of a Rollout. */
export interface Trial {
  rollout: Rollout;
  /** Turns the path of a field of that Rollout, or a message that begins with one, into the policy's. */
  inPolicy: (text: string) => string;
}

/** Its defaults and its requirements, each in the kind of Rollout that can do most. */
export function trialsOf({ metadata: { name }, spec: { defaults, required } }: RolloutPolicy): Trial[] {
  const { apiVersion, kind } = DEPLOYMENTS;
  const trafficRoutings = [{ service: 'any', gracePeriodSeconds: 3, gateway: { httpRouteName: 'any' } }];
  const steps = [{ replicas: 1, traffic: '1%' }];
  const parts = {
    // Whether a step has traffic is up to the Rollout, if it has steps of its own.
    defaults: { ...defaults, steps: defaults?.steps ?? steps },
    required: { steps, analysis: { checks: required?.checks ?? [] }, hooks: required?.hooks },
  };
  return Object.entries(parts).map(([part, strategy]) => ({
    rollout: {
      apiVersion: ROLLOUTS.apiVersion,
      kind: ROLLOUTS.kind,
      metadata: { name },
      spec: {
        disabled: false,
        workloadRef: { apiVersion, kind, name: 'any' },
        strategy: { blueGreen: { ...strategy, trafficRoutings } },
      },
    },
    inPolicy: (text) =>
      text.replace('spec.strategy.blueGreen', `spec.${part}`).replace('spec.required.analysis', 'spec.required'),
  }));
}

/** What is wrong with a policy that already has the schema's shape. */
export function policyErrors(
  policy: RolloutPolicy,
  presetsFor: (rollout: Rollout) => Presets,
  sources?: Sources,
): FieldError[] {
  if (sizeError(policy.spec)) return limitErrors(policy);
  const ofTrials = trialsOf(policy).flatMap(({ rollout, inPolicy }) =>
    [
      ...specErrors(rollout),
      ...analysisErrors(rollout, presetsFor(rollout), sources),
      ...destinationErrors(rollout, 'any'),
    ].map(({ field, cause }) => ({
      field: inPolicy(field),
      cause,
    })),
  );
  return [...limitErrors(policy), ...ofTrials];
}

/** Legal, but probably not what the administrator meant. */
export function policyWarnings({ spec }: RolloutPolicy): string[] {
  const ofHooks = (spec.required?.hooks ?? []).flatMap(({ job, url }, index) => {
    const [field, kind] = job ? ['job', 'CronJob'] : ['secretName', 'Secret'];
    if (url !== undefined) return [];
    return `spec.required.hooks[${index}].${field} names a ${kind} in each Rollout's namespace, so whoever may edit that decides the result`;
  });
  return spec.windows?.length === 0 ? [...ofHooks, 'spec.windows is empty, which allows any time'] : ofHooks;
}
