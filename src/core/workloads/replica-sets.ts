import { POD_TEMPLATE_HASH } from '../api/keys.js';
import { REPLICA_SETS, type Deployment, type ReplicaSet } from '../objects/kinds.js';
import { ownerReference } from '../objects/metadata.js';
import { compareText } from '../objects/text.js';
import { create, type Write } from '../objects/write.js';
import { templateRevision } from './template.js';
import type { StableRecord } from './workload-style.js';

export const DESIRED_REPLICAS = 'deployment.kubernetes.io/desired-replicas';

export function sizeOf(replicaSet: ReplicaSet): number {
  return replicaSet.spec.replicas ?? 1;
}

/** Status can still count pods that a smaller size has doomed. */
export function availableOf(replicaSet: ReplicaSet): number {
  return Math.min(replicaSet.status?.availableReplicas ?? 0, sizeOf(replicaSet));
}

export function total(replicaSets: ReplicaSet[], count: (each: ReplicaSet) => number): number {
  return replicaSets.reduce((sum, each) => sum + count(each), 0);
}

export function isActive(replicaSet: ReplicaSet): boolean {
  return sizeOf(replicaSet) > 0 && !replicaSet.metadata.deletionTimestamp;
}

/** Several are active when a change arrives during a native update. The one that serves best then counts as stable. */
export function chooseStable(replicaSets: ReplicaSet[], revision: string): ReplicaSet | undefined {
  const created = ({ metadata }: ReplicaSet): string => metadata.creationTimestamp ?? '';
  const ranked = replicaSets
    .filter(isActive)
    .sort((a, b) => availableOf(b) - availableOf(a) || compareText(created(b), created(a)));
  return ranked.find((each) => availableOf(each) > 0 && templateRevision(each.spec.template) === revision) ?? ranked[0];
}

/** As the Deployment controller would have made it; a paused Deployment makes none. */
export function createReplicaSet(
  deployment: Deployment,
  { revision, template }: StableRecord,
  replicas: number,
): Write {
  const { name, namespace } = deployment.metadata;
  const { selector, minReadySeconds } = deployment.spec;
  const hash = { [POD_TEMPLATE_HASH]: revision };
  const labels = { ...template.metadata?.labels, ...hash };
  return create(REPLICA_SETS, {
    apiVersion: REPLICA_SETS.apiVersion,
    kind: REPLICA_SETS.kind,
    metadata: {
      name: `${name.slice(0, 240)}-${revision}`,
      namespace,
      labels,
      ownerReferences: [{ ...ownerReference(deployment), controller: true, blockOwnerDeletion: true }],
    },
    spec: {
      replicas,
      minReadySeconds,
      template: { ...template, metadata: { ...template.metadata, labels } },
      selector: { ...selector, matchLabels: { ...selector.matchLabels, ...hash } },
    },
  });
}
