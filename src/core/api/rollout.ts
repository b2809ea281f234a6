import { Duration } from 'luxon';
import * as z from 'zod';
import { digest, parseJson } from '../objects/json.js';
import { memoized } from '../objects/memo.js';
import { resourceType, type KubeObject } from '../objects/object.js';
import type { Hook, Receiver } from './hooks.js';
import { DETACHED, ROLLOUT_GROUP, SHARED_ROUTE } from './keys.js';
import type { PoliciesInForce } from './policy.js';
import { withRequired } from './requirements.js';
import { stepSchema, type Replicas, type RolloutSpec, type RoutingSpec, type Step, type Strategy } from './spec.js';
import type { CanaryStatus, RolloutStatus } from './status.js';

export interface Rollout extends KubeObject {
  spec: RolloutSpec;
  status?: RolloutStatus;
  /** Set on a Rollout that exists only in memory, to change routes on behalf of this object. */
  standsFor?: KubeObject;
  /** Set by `asReleased`: the spec as it is stored, where that is not the one under which the release runs. */
  edited?: RolloutSpec;
  /** Set by `withPolicies`, if any selects it. `spec` then has their defaults. */
  inForce?: PoliciesInForce;
}

export const GROUP = 'rollouts.kruise.io';
export const VERSION = 'v1beta1';
export const ROLLOUTS = resourceType<Rollout>(`${GROUP}/${VERSION}`, 'Rollout', 'rollouts');

export function strategyOf({ spec }: Rollout): Strategy {
  return spec.strategy.canary ?? spec.strategy.blueGreen ?? {};
}

/** Where `strategyOf` is in the spec, for messages. */
export function strategyPath({ spec }: Rollout): string {
  return `spec.strategy.${spec.strategy.blueGreen ? 'blueGreen' : 'canary'}`;
}

export function hooksOf(rollout: Rollout, when?: Hook['when']): Hook[] {
  const required = rollout.inForce?.hooks.map(({ item }) => item) ?? [];
  return withRequired(strategyOf(rollout).hooks ?? [], required).filter((hook) => hook.when === (when ?? hook.when));
}

/** Whether an administrator wrote this hook or notification of the Rollout's, which may then go to any host. */
export function isFromPolicy(rollout: Rollout, receiver: Receiver): boolean {
  const { hooks = [], defaultsFrom } = rollout.inForce ?? {};
  const notifications: Receiver[] = (defaultsFrom?.notifications ? strategyOf(rollout).notifications : []) ?? [];
  return notifications.includes(receiver) || hooks.some(({ item }) => item === receiver);
}

export function groupNameOf({ metadata }: Rollout): string | undefined {
  return [metadata.labels?.[ROLLOUT_GROUP]].find(Boolean);
}

/** Whether the entry names no route, so that its Service is switched from one side to the other as a whole. */
export function isSwitched({ gateway, ingress, customNetworkRefs = [] }: RoutingSpec): boolean {
  return !gateway && !ingress && customNetworkRefs.length === 0;
}

const stepsSchema = z.array(stepSchema);

/** The steps as a release last read them. Undefined if it has no record of them. */
export const recordedSteps = memoized(({ steps }: { steps?: string }): Step[] | undefined => {
  return stepsSchema.safeParse(parseJson(steps)).data;
});

/**
 * A Rollout with no steps of its own has those of its release: the reader may not know its policy, or that has gone.
 * A Service that is switched stays with the stable pods until a step says otherwise.
 */
export function stepsOf(rollout: Rollout): Step[] {
  const { steps = [], trafficRoutings } = strategyOf(rollout);
  const position = rollout.status?.position;
  if (steps.length === 0) return (position && recordedSteps(position)) ?? [];
  return trafficRoutings?.some(isSwitched) ? steps.map((step) => ({ ...step, traffic: step.traffic ?? '0%' })) : steps;
}

export const MAX_ROUTINGS = 8;
export const MAX_CUSTOM_REFS = 16;

/** A spec with more than the limit is invalid and never routes anything, so the rest need not be looked at. */
export function routingsOf(rollout: Rollout): RoutingSpec[] {
  return strategyOf(rollout).trafficRoutings?.slice(0, MAX_ROUTINGS) ?? [];
}

/** The user's own Services: the stable ones, and those that stand in for a generated canary Service. */
export function servicesOf(rollout: Rollout): string[] {
  return [
    ...new Set(routingsOf(rollout).flatMap(({ service, canaryService }) => [service, canaryService ?? []].flat())),
  ];
}

export function namedSharedRoute(rollout: Rollout): string | undefined {
  return [strategyOf(rollout).trafficRoutingRef, rollout.metadata.annotations?.[SHARED_ROUTE]].find(Boolean);
}

export const DEFAULT_PROGRESS_DEADLINE = Duration.fromObject({ seconds: 600 });

export function progressDeadline(rollout: Rollout): Duration {
  const seconds = strategyOf(rollout).progressDeadlineSeconds;
  return seconds === undefined ? DEFAULT_PROGRESS_DEADLINE : Duration.fromObject({ seconds });
}

export function isDetached(rollout: Rollout): boolean {
  return rollout.metadata.annotations?.[DETACHED] !== undefined;
}

/** Of several Rollouts that name one workload, the one that manages it. */
export function eldest(rollouts: Rollout[]): Rollout | undefined {
  const age = ({ metadata }: Rollout): string => `${metadata.creationTimestamp ?? ''} ${metadata.name}`;
  return rollouts.toSorted((a, b) => (age(a) < age(b) ? -1 : 1))[0];
}

/** Pauses are left out, so that editing one does not run its step again. */
export const stepsHash = memoized((rollout: Rollout): string => {
  const steps = stepsOf(rollout).map((step) => ({ ...step, pause: undefined }));
  return digest(steps, 64);
});

export const stepsText = memoized((rollout: Rollout): string => JSON.stringify(stepsOf(rollout)));

/** The number in a whole percentage such as "20%". */
export function percent(text: string | undefined): number | undefined {
  return text !== undefined && /^\d{1,3}%$/.test(text) ? Number.parseInt(text, 10) : undefined;
}

export function podCount(replicas: Replicas | undefined, total: number): number {
  const count = typeof replicas === 'number' ? replicas : Math.ceil(((percent(replicas) ?? 0) * total) / 100);
  return Math.min(count, total);
}

// Blue-green has the same sub-status under other names. The controller works with the canary names throughout.

type SubStatuses = Pick<RolloutStatus, 'canaryStatus' | 'blueGreenStatus'>;

export function subStatusOf({ status }: Rollout): CanaryStatus | undefined {
  if (status?.canaryStatus?.currentStepState === '') return undefined;
  if (!status?.blueGreenStatus) return status?.canaryStatus;
  const { updatedRevision, updatedReplicas, updatedReadyReplicas, ...common } = status.blueGreenStatus;
  // `kubectl-kruise rollout approve` writes to canaryStatus wherever there is one.
  const approved = status.canaryStatus?.currentStepState === 'StepReady';
  return {
    ...common,
    currentStepState: approved ? 'StepReady' : common.currentStepState,
    canaryRevision: updatedRevision,
    canaryReplicas: updatedReplicas,
    canaryReadyReplicas: updatedReadyReplicas,
  };
}

const NONE: CanaryStatus = {
  currentStepState: '',
  nextStepIndex: -1,
  finalisingStep: '',
  podTemplateHash: '',
  canaryRevision: '',
  canaryReplicas: 0,
  canaryReadyReplicas: 0,
};

/** There is always a canaryStatus: the health check built into Argo CD fails without one. */
export function asSubStatus(rollout: Rollout, canaryStatus = NONE): SubStatuses {
  if (!rollout.spec.strategy.blueGreen) return { canaryStatus };
  const { canaryRevision, canaryReplicas, canaryReadyReplicas, ...common } = canaryStatus;
  const counts = { updatedReplicas: canaryReplicas, updatedReadyReplicas: canaryReadyReplicas };
  return { canaryStatus, blueGreenStatus: { ...common, updatedRevision: canaryRevision, ...counts } };
}
