import { replicasOf } from '../api/workload-kinds.js';
import type { Pod } from '../objects/kinds.js';
import { resourceId, type Condition, type KubeObject } from '../objects/object.js';
import { isLive, isReady } from '../objects/pods.js';
import { compareText } from '../objects/text.js';
import { podsIn } from './limits.js';
import { updateObstacle } from './open-kruise.js';
import { isActive } from './replica-sets.js';
import type { WorkloadObjects } from './workload-style.js';

// Kubernetes' own words for why pods are missing or not ready.

const MAX_MESSAGE_LENGTH = 500;

/** Every pod passes through these as it starts. */
const STARTING = new Set(['ContainerCreating', 'PodInitializing', 'ContainersNotInitialized', 'ContainersNotReady']);

/** The conditions of a ReplicaSet or a Deployment, and of an Advanced StatefulSet. */
const REFUSALS = new Set(['ReplicaFailure', 'FailedCreatePod']);

/** A CloneSet never takes this condition back, so it is no better than an Event. */
const FAILED_SCALE = 'FailedScale';

type Cause = Pick<Condition, 'reason' | 'message'>;

function describe(subject: string, { reason, message }: Cause): string {
  return [subject, reason, message?.slice(0, MAX_MESSAGE_LENGTH)].filter(Boolean).join(': ');
}

function firstCause(pods: Pod[], counts: (reason: string) => boolean): string | undefined {
  for (const pod of pods) {
    if (isReady(pod) || !isLive(pod)) continue;
    const { initContainerStatuses = [], containerStatuses = [], conditions = [] } = pod.status ?? {};
    const causes: Cause[] = [
      ...[...initContainerStatuses, ...containerStatuses].flatMap(({ state }) => state?.waiting ?? []),
      ...conditions.filter(({ status }) => status === 'False'),
    ];
    const cause = causes.find(({ reason }) => reason && counts(reason));
    if (cause) return describe(`pod ${pod.metadata.name}`, cause);
  }
  return undefined;
}

function refusalInConditions({ object, replicaSets, canary }: WorkloadObjects): string | undefined {
  const owners: (KubeObject & { status?: { conditions?: Condition[] } })[] = [
    ...[...canary.replicaSets, ...replicaSets].filter(isActive),
    ...canary.deployments,
    ...(object ? [object] : []),
  ];
  for (const owner of owners) {
    const refusal = owner.status?.conditions?.find(
      ({ type, status, reason }) => (REFUSALS.has(type) && status === 'True') || reason === 'ReplicaSetCreateError',
    );
    if (refusal) return describe(resourceId(owner, owner.metadata.name), refusal);
  }
  return undefined;
}

/** The last time that the workload's controller is known to have been refused a pod, however long ago. */
export function lastRefusal({ object, failedCreates }: WorkloadObjects): (Cause & { time: string }) | undefined {
  const conditions = object?.status?.conditions?.filter(
    ({ type, status }) => type === FAILED_SCALE && status === 'True',
  );
  return [
    // A CloneSet's Event ends in the whole pod, environment included.
    ...failedCreates.map(({ reason, message, lastTimestamp = '' }) => ({
      reason,
      message: message?.split(', pod: {')[0],
      time: lastTimestamp,
    })),
    ...(conditions ?? []).map((each) => ({ ...each, time: (each.lastTransitionTime as string | undefined) ?? '' })),
  ].sort((a, b) => compareText(b.time, a.time))[0];
}

/** An Event outlives its cause, so it counts only while a pod is missing and none has been made since. */
function refusalInEvents(objects: WorkloadObjects): string | undefined {
  const { object, pods } = objects;
  const last = lastRefusal(objects);
  if (!object || !last) return undefined;
  const replicas = replicasOf(object);
  if (pods.length >= replicas + podsIn(object.spec.updateStrategy?.maxSurge, replicas)) return undefined;
  const outdated = pods.some(({ metadata }) => (metadata.creationTimestamp ?? '') > last.time);
  return outdated ? undefined : describe(resourceId(object, object.metadata.name), last);
}

/** Why one of these pods cannot start, or why the workload cannot make one: a quota, say, or an admission policy. */
export function podFailure(objects: WorkloadObjects, pods: Pod[]): string | undefined {
  return (
    firstCause(pods, (reason) => !STARTING.has(reason)) ?? refusalInConditions(objects) ?? refusalInEvents(objects)
  );
}

/** A clause for a wait on these pods, or nothing. */
export function podTrouble(objects: WorkloadObjects, pods: Pod[]): string {
  const cause =
    podFailure(objects, pods) ??
    updateObstacle(objects.object, objects.pods) ??
    firstCause(pods, () => true) ??
    // A rolling update may be held up by a pod of the other revision.
    (objects.revisions.length > 0 ? podFailure(objects, objects.pods) : undefined);
  return cause ? ` (${cause})` : '';
}
