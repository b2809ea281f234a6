import { replicasOf } from '../api/workload-kinds.js';
import type { CoreEvent, Pod } from '../objects/kinds.js';
import { resourceId, type Condition, type KubeObject } from '../objects/object.js';
import { isLive, isReady } from '../objects/pods.js';
import { isActive } from './replica-sets.js';
import type { WorkloadObjects } from './workload-style.js';

// Kubernetes' own words for why pods are missing or not ready.

const MAX_MESSAGE_LENGTH = 500;

/** Every pod passes through these as it starts. */
const STARTING = new Set(['ContainerCreating', 'PodInitializing', 'ContainersNotInitialized', 'ContainersNotReady']);

/** The conditions of a ReplicaSet or a Deployment, and of a CloneSet. */
const REFUSALS = new Set(['ReplicaFailure', 'FailedScale']);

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

/** An Event outlives its cause, so it counts only while a pod is missing and none has been made since. */
function refusalInEvents({ object, pods, failedCreates }: WorkloadObjects): string | undefined {
  const timeOf = ({ lastTimestamp }: CoreEvent): string => lastTimestamp ?? '';
  const [last] = failedCreates.toSorted((a, b) => timeOf(b).localeCompare(timeOf(a)));
  if (!object || !last || pods.length >= replicasOf(object)) return undefined;
  const outdated = pods.some(({ metadata }) => (metadata.creationTimestamp ?? '') > timeOf(last));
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
    firstCause(pods, () => true) ??
    // A rolling update may be held up by a pod of the other revision.
    (objects.revisions.length > 0 ? podFailure(objects, objects.pods) : undefined);
  return cause ? ` (${cause})` : '';
}
