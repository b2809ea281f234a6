import { ownerLabel } from '../api/derived.js';
import { CANARY } from '../api/keys.js';
import { eldest, ROLLOUTS, type Rollout } from '../api/rollout.js';
import { styleOf, workloadTypeOf } from '../api/workload-kinds.js';
import type { LiveRead } from '../effects/outcome.js';
import { CONTROLLER_REVISIONS, DEPLOYMENTS, PODS, REPLICA_SETS } from '../objects/kinds.js';
import { controllerOf } from '../objects/metadata.js';
import { byName } from '../objects/names.js';
import { sameKind, type KubeObject, type ResourceType } from '../objects/object.js';
import type { ProcessState } from '../release/decision.js';
import type { Settings, Snapshot } from '../release/snapshot.js';
import type { WorkloadObjects } from '../workloads/workload.js';
import type { Cache, Cluster } from './ports.js';
import { keyTo, labelKey } from './relations.js';
import { createdBy, readRouting } from './routing-objects.js';

async function readCanary(cluster: Cluster, rollout: Rollout, live: boolean): Promise<WorkloadObjects['canary']> {
  const { namespace, name } = rollout.metadata;
  const labelled = async <T extends KubeObject>(type: ResourceType<T>): Promise<T[]> =>
    byName(
      live
        ? await cluster.list(type, namespace, { matchLabels: ownerLabel(name) })
        : cluster.find(type, labelKey(rollout.metadata)),
    );
  // ReplicaSets are read before their pods, so that none can make a pod unseen and then go.
  return {
    deployments: createdBy(cluster, DEPLOYMENTS, rollout),
    replicaSets: await labelled(REPLICA_SETS),
    pods: await labelled(PODS),
  };
}

async function readWorkload(cluster: Cluster, rollout: Rollout, live: ReadonlySet<LiveRead>): Promise<WorkloadObjects> {
  const { workloadRef } = rollout.spec;
  const name = { namespace: rollout.metadata.namespace, name: workloadRef.name };
  const named = workloadTypeOf(workloadRef);
  const type = named && (await cluster.watch(named)) && named;
  if (type && type !== DEPLOYMENTS) await cluster.watch(CONTROLLER_REVISIONS);
  if (type && name.name && live.has('workload')) await cluster.refresh(type, name);
  const object = type && cluster.get(type, name);
  const inPlace = styleOf(rollout) !== 'canary';
  const canary = await readCanary(cluster, rollout, live.has('canary') && !inPlace);
  if (!object) return { object, replicaSets: [], revisions: [], pods: [], canary };

  const children = async <T extends KubeObject>(
    childType: ResourceType<T>,
    parents: KubeObject[],
    fresh: boolean,
  ): Promise<T[]> => {
    const uids = new Set(parents.map(({ metadata }) => metadata.uid));
    const candidates = fresh
      ? await cluster.list(childType, name.namespace, object.spec.selector)
      : parents.flatMap((parent) => cluster.find(childType, keyTo(parent, parent.metadata)));
    return byName(candidates.filter((each) => uids.has(controllerOf(each)?.uid) && !each.metadata.labels?.[CANARY]));
  };
  if (type !== DEPLOYMENTS) {
    const revisions = await children(CONTROLLER_REVISIONS, [object], false);
    return { object, replicaSets: [], revisions, pods: await children(PODS, [object], live.size > 0), canary };
  }
  const replicaSets = await children(REPLICA_SETS, [object], live.has('workload') || (live.has('canary') && inPlace));
  return {
    object,
    replicaSets,
    revisions: [],
    pods: await children(PODS, replicaSets, live.has('canary') && inPlace),
    canary,
  };
}

export function rolloutsOf(cache: Cache, workload: KubeObject): Rollout[] {
  return cache
    .find(ROLLOUTS, keyTo(workload, workload.metadata))
    .filter(
      ({ spec: { workloadRef } }) => sameKind(workloadRef, workload) && workloadRef.name === workload.metadata.name,
    );
}

export async function readSnapshot(
  cluster: Cluster,
  rollout: Rollout,
  state: ProcessState,
  settings: Settings,
): Promise<{ snapshot: Snapshot; watched: boolean }> {
  const { name, ...type } = rollout.spec.workloadRef;
  await cluster.follow?.(rollout);
  const { routing, watched } = await readRouting(cluster, rollout, state.answers);
  const workload = await readWorkload(cluster, rollout, state.readLive);
  const first = eldest(rolloutsOf(cluster, { ...type, metadata: { namespace: rollout.metadata.namespace, name } }));
  const elder = first?.metadata.name === rollout.metadata.name ? undefined : first;
  const missing = !workload.object && workloadTypeOf(type);
  return {
    snapshot: { ...state, ...settings, rollout, elder, workload, routing },
    watched: watched && !(missing && !(await cluster.watch(missing))),
  };
}
