import { asReleased, namesOtherWorkload } from '../api/as-released.js';
import { ownerLabel } from '../api/derived.js';
import { CANARY } from '../api/keys.js';
import { releaseOf } from '../api/position.js';
import { eldest, ROLLOUTS, type Rollout } from '../api/rollout.js';
import { styleOf, WORKLOAD_TYPES, workloadTypeOf, type WorkloadObject } from '../api/workload-kinds.js';
import { fault, wait, type LiveRead } from '../effects/outcome.js';
import { hasCode, messageOf } from '../objects/api-error.js';
import { CONTROLLER_REVISIONS, DEPLOYMENTS, PODS, REPLICA_SETS, type Pod } from '../objects/kinds.js';
import { controllerOf } from '../objects/metadata.js';
import { byName, resourceId, sameKind, type KubeObject, type ResourceType } from '../objects/object.js';
import { hasFinished } from '../objects/pods.js';
import type { ProcessState } from '../release/decision.js';
import type { Settings, Snapshot } from '../release/facts.js';
import { heldBy, holdOwner } from '../workloads/hold-record.js';
import type { WorkloadObjects } from '../workloads/workload-style.js';
import { readHookObjects } from './hook-objects.js';
import { readMembers } from './members.js';
import { readAround, readNeighbours } from './neighbours.js';
import type { Cache, Cluster } from './ports.js';
import { keyTo, labelKey } from './relations.js';
import { createdBy, readRouting } from './routing-objects.js';

type Known = ProcessState & Settings;
type WorkloadRead = Pick<Snapshot, 'workload' | 'unreadable' | 'watched' | 'neighbours' | 'unread'>;

const NO_CANARY = { deployments: [], replicaSets: [], pods: [] };
const NOTHING: WorkloadObjects = {
  object: undefined,
  replicaSets: [],
  revisions: [],
  pods: [],
  canary: NO_CANARY,
  budgets: [],
  failedCreates: [],
};

function unfinished(pods: Pod[]): Pod[] {
  return pods.filter((pod) => !hasFinished(pod));
}

async function readCanary(cluster: Cluster, rollout: Rollout, live: boolean): Promise<WorkloadObjects['canary']> {
  const { namespace, name } = rollout.metadata;
  const selector = { matchLabels: ownerLabel(name) };
  const labelled = async <T extends KubeObject>(type: ResourceType<T>): Promise<T[]> =>
    byName(live ? await cluster.list(type, { namespace, selector }) : cluster.find(type, labelKey(rollout.metadata)));
  const deployments = createdBy(cluster, DEPLOYMENTS, rollout);
  // ReplicaSets are read before their pods, so that none can make a pod unseen and then go.
  return { deployments, replicaSets: await labelled(REPLICA_SETS), pods: unfinished(await labelled(PODS)) };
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
  if (!object) return { ...NOTHING, canary };

  const children = async <T extends KubeObject>(
    childType: ResourceType<T>,
    parents: KubeObject[],
    fresh: boolean,
  ): Promise<T[]> => {
    const uids = new Set(parents.map(({ metadata }) => metadata.uid));
    const candidates = fresh
      ? await cluster.list(childType, { ...name, selector: object.spec.selector })
      : parents.flatMap((parent) => cluster.find(childType, keyTo(parent, parent.metadata)));
    return byName(candidates.filter((each) => uids.has(controllerOf(each)?.uid) && !each.metadata.labels?.[CANARY]));
  };
  if (type !== DEPLOYMENTS) {
    const revisions = await children(CONTROLLER_REVISIONS, [object], false);
    return {
      ...NOTHING,
      object,
      revisions,
      pods: unfinished(await children(PODS, [object], live.has('workload') || live.has('canary'))),
      canary,
    };
  }
  const replicaSets = await children(REPLICA_SETS, [object], live.has('workload') || (live.has('canary') && inPlace));
  const pods = await children(PODS, replicaSets, live.has('canary') && inPlace);
  return { ...NOTHING, object, replicaSets, pods: unfinished(pods), canary };
}

export async function workloadOf(
  cluster: Pick<Cluster, 'watch' | 'get' | 'refresh'>,
  { metadata: { namespace }, spec: { workloadRef } }: Rollout,
): Promise<WorkloadObject | undefined> {
  const type = workloadTypeOf(workloadRef);
  const name = { namespace, name: workloadRef.name };
  if (!type || !name.name || !(await cluster.watch(type))) return undefined;
  if (!cluster.get(type, name)) await cluster.refresh(type, name);
  return cluster.get(type, name);
}

/** The Rollouts that name this workload. One whose running release names it comes with that release's style. */
export function rolloutsOf(cache: Cache, workload: KubeObject): Rollout[] {
  const namesIt = ({ spec: { workloadRef } }: Rollout): boolean =>
    sameKind(workloadRef, workload) && workloadRef.name === workload.metadata.name;
  return cache
    .find(ROLLOUTS, keyTo(workload, workload.metadata))
    .flatMap((rollout) => [asReleased(rollout), rollout].find(namesIt) ?? []);
}

function otherHeld(cluster: Cluster, rollout: Rollout): WorkloadObject[] {
  if (releaseOf(rollout).stage !== 'Idle') return [];
  const { workloadRef } = rollout.spec;
  return WORKLOAD_TYPES.filter((type) => cluster.has?.(type))
    .flatMap((type) => cluster.find(type, labelKey(rollout.metadata)))
    .filter((each) => holdOwner(each) === rollout.metadata.name)
    .filter((each) => !sameKind(each, workloadRef) || each.metadata.name !== workloadRef.name);
}

/** An error must not leave the Rollout with no status and no way to abort, so it becomes a part of the snapshot. */
async function tryReadWorkload(cluster: Cluster, rollout: Rollout, live: ReadonlySet<LiveRead>): Promise<WorkloadRead> {
  const { workloadRef } = rollout.spec;
  try {
    await cluster.follow?.(rollout);
    const workload = await readWorkload(cluster, rollout, live);
    const { object } = workload;
    const missing = !object && workloadTypeOf(workloadRef);
    const watched = !missing || (await cluster.watch(missing)) !== undefined;
    // The commands would need their user to have more rights, for nothing that they show.
    const releasing = object && cluster.has && (heldBy(object) ?? rollout.status?.position);
    const { around, unread = [] } = releasing ? await readAround(cluster, object) : {};
    const neighbours = await readNeighbours(cluster, rollout, workload);
    return { workload: { ...workload, ...around }, neighbours, unread, unreadable: undefined, watched };
  } catch (error) {
    const resource = resourceId(workloadRef, workloadRef.name);
    const cause = messageOf(error).slice(0, 500);
    const unreadable = hasCode(error, 403)
      ? fault('WorkloadUnreadable', resource, `the controller may not read ${resource} or what belongs to it: ${cause}`)
      : wait('WorkloadUnreadable', resource, `the API server to list ${resource} and what belongs to it: ${cause}`);
    return { workload: NOTHING, neighbours: [], unread: [], unreadable, watched: false };
  }
}

/** `stored` is under its policies already. */
export async function readSnapshot(cluster: Cluster, stored: Rollout, known: Known): Promise<Snapshot> {
  const rollout = asReleased(stored);
  const { routing, ...routes } = await readRouting(cluster, rollout, known.answers);
  const read = await tryReadWorkload(cluster, rollout, known.readLive);
  const { name, ...type } = rollout.spec.workloadRef;
  const first = eldest(rolloutsOf(cluster, { ...type, metadata: { namespace: rollout.metadata.namespace, name } }));
  const elder = first?.metadata.name === rollout.metadata.name ? undefined : first;
  const hooks = await readHookObjects(cluster, rollout, known.readLive.has('jobs'));
  const watched = read.watched && routes.watched && !hooks.unreadable;
  const nextWorkload = namesOtherWorkload(rollout)
    ? await workloadOf(cluster, stored).catch(() => undefined)
    : undefined;
  const mayRelease = rollout.status?.position ?? (read.workload.object && heldBy(read.workload.object));
  const members = mayRelease ? await readMembers(cluster, rollout) : [];
  const others = { nextWorkload, elder, members, otherHeld: otherHeld(cluster, rollout) };
  return { ...known, ...read, ...others, rollout, routing, hooks, watched };
}
