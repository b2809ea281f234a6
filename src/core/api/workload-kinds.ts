import type { V1DaemonSetStatus, V1StatefulSetStatus } from '@kubernetes/client-node';
import type { Plain } from '../objects/json.js';
import { DEPLOYMENTS, REPLICA_SETS, type PodSetSpec } from '../objects/kinds.js';
import { controllerOf } from '../objects/metadata.js';
import { fitName, resourceType, sameKind, type Kind, type KubeObject, type ResourceType } from '../objects/object.js';
import { OWNER } from './keys.js';
import type { Rollout } from './rollout.js';

export type Style = 'canary' | 'partition' | 'blueGreen';

type Limit = number | string;

/** What the workload kinds have in common, and the fields that Sluice reads of those that are no Deployment. */
export interface WorkloadObject extends KubeObject {
  spec: PodSetSpec & {
    paused?: boolean;
    revisionHistoryLimit?: number;
    serviceName?: string;
    ordinals?: { start?: number };
    updateStrategy?: {
      type?: string;
      partition?: Limit;
      maxSurge?: Limit;
      maxUnavailable?: Limit;
      rollingUpdate?: { partition?: Limit; maxUnavailable?: Limit; unorderedUpdate?: object };
    };
  };
  status?: Partial<Plain<V1StatefulSetStatus & V1DaemonSetStatus>> & { daemonSetHash?: string };
}

export type WorkloadType = ResourceType<WorkloadObject>;

export const STATEFUL_SETS: WorkloadType = resourceType('apps/v1', 'StatefulSet', 'statefulsets');
export const DAEMON_SETS: WorkloadType = resourceType('apps/v1', 'DaemonSet', 'daemonsets');
export const CLONE_SETS: WorkloadType = resourceType('apps.kruise.io/v1alpha1', 'CloneSet', 'clonesets');
export const ADVANCED_STATEFUL_SETS: WorkloadType = { ...STATEFUL_SETS, apiVersion: 'apps.kruise.io/v1beta1' };
export const ADVANCED_DAEMON_SETS: WorkloadType = { ...DAEMON_SETS, apiVersion: 'apps.kruise.io/v1alpha1' };

export const WORKLOAD_TYPES: WorkloadType[] = [
  DEPLOYMENTS,
  STATEFUL_SETS,
  DAEMON_SETS,
  CLONE_SETS,
  ADVANCED_STATEFUL_SETS,
  ADVANCED_DAEMON_SETS,
];

/** The type that Sluice watches for a reference or an object, whichever version that names. */
export function workloadTypeOf(reference: Kind): WorkloadType | undefined {
  return WORKLOAD_TYPES.find((type) => sameKind(type, reference));
}

export function styleOf({ spec: { strategy, workloadRef } }: Rollout): Style {
  if (strategy.blueGreen) return 'blueGreen';
  const isDeployment = workloadTypeOf(workloadRef) === DEPLOYMENTS;
  return strategy.canary?.enableExtraWorkloadForCanary && isDeployment ? 'canary' : 'partition';
}

export function replicasOf({ kind, spec, status }: WorkloadObject): number {
  return kind === DAEMON_SETS.kind ? (status?.desiredNumberScheduled ?? 0) : (spec.replicas ?? 1);
}

export function isObserved({ metadata, status }: WorkloadObject): boolean {
  return (status?.observedGeneration ?? 0) >= (metadata.generation ?? 0);
}

/** Needs no ReplicaSet, so it also serves for a pod that no cache has. */
export function isPodOf({ metadata, spec: { workloadRef } }: Rollout, pod: KubeObject): boolean {
  const { labels = {} } = pod.metadata;
  const owner = controllerOf(pod);
  if (labels[OWNER] === fitName(metadata.name)) return true;
  if (!owner || !sameKind(owner, sameKind(workloadRef, DEPLOYMENTS) ? REPLICA_SETS : workloadRef)) return false;
  // A ReplicaSet's name is its Deployment's, cut short if need be, and the hash.
  const name = sameKind(owner, REPLICA_SETS) ? owner.name.slice(0, owner.name.lastIndexOf('-')) : owner.name;
  return name.slice(0, 240) === workloadRef.name.slice(0, 240);
}
