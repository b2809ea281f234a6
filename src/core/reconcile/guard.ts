import { asReleased } from '../api/as-released.js';
import { OWNER, STABLE_REVISION } from '../api/keys.js';
import { releaseOf } from '../api/position.js';
import { running } from '../api/release.js';
import { eldest, ROLLOUTS, type Rollout } from '../api/rollout.js';
import { workloadTypeOf, type WorkloadObject } from '../api/workload-kinds.js';
import { sameJson } from '../objects/json.js';
import { NAMESPACES } from '../objects/kinds.js';
import { resourceId, type KubeObject } from '../objects/object.js';
import { policiesAgainst, whoMayApprove, type User } from '../policy/approvers.js';
import { guardedRolloutAct } from '../policy/guarded-rollout.js';
import { policiesOf } from '../policy/in-force.js';
import { heldBy, isBypassed } from '../workloads/hold-record.js';
import { templateRevision } from '../workloads/template.js';
import { readUnderPolicies } from './policies.js';
import type { Cache, Cluster } from './ports.js';
import { isRollout, labelKey } from './relations.js';
import { rolloutsOf, workloadOf } from './snapshot.js';

// What a policy's approvers mean at admission. The controller's own writes never come here.

/** A write to a Rollout or a workload, after every mutating webhook. */
export interface GuardedWrite {
  user: User;
  /** Unset for a creation. */
  before: KubeObject | undefined;
  /** Unset for a deletion. */
  after: KubeObject | undefined;
  /** Whether it gives the controller's field manager, with which it has got past the hold's webhook. */
  posesAsController: boolean;
}

const DELETE = 'delete, while a revision is held,';

/** Read past the cache, since an edit can follow a new template within the same apply. */
async function holdsWorkload(cluster: Cluster, stored: Rollout): Promise<boolean> {
  const rollout = asReleased(stored);
  const cached = await workloadOf(cluster, rollout);
  const type = cached && workloadTypeOf(cached);
  if (type) await cluster.refresh(type, cached.metadata);
  const workload = type && cluster.get(type, cached.metadata);
  if (!workload || isBypassed(workload) || heldBy(workload) !== rollout.metadata.name) return false;
  // A rollback by Helm puts the template back, and then the Rollout as it was before.
  return templateRevision(workload.spec.template) !== running(releaseOf(rollout))?.stableRevision;
}

async function actOnRollout(
  cluster: Cluster,
  before: Rollout | undefined,
  after: Rollout | undefined,
): Promise<string | undefined> {
  const held = before !== undefined && (await holdsWorkload(cluster, before));
  if (after) return guardedRolloutAct({ before, after, held });
  return held ? DELETE : undefined;
}

function actOnWorkload(write: GuardedWrite): string | undefined {
  const [before, after] = [write.before as WorkloadObject, write.after as WorkloadObject | undefined];
  const holder = heldBy(before);
  if (isBypassed(before)) return undefined;
  // It could be created again with the held template, and nothing holds a creation.
  if (!after) return holder && DELETE;
  if (isBypassed(after)) return 'bypass Sluice for';
  if (holder && (heldBy(after) !== holder || write.posesAsController)) return 'lift the hold on';
  // A release of the revision that this names would pass for a revert.
  const [stable, newStable] = [before, after].map(({ metadata }) => metadata.labels?.[STABLE_REVISION]);
  return stable !== newStable && (holder ?? newStable) ? `change the label ${STABLE_REVISION} of` : undefined;
}

/** The checks must judge the pods that a promotion will run. A restart changes only an annotation. */
function actOnCanary({ before, after }: GuardedWrite): string | undefined {
  if (!after) return undefined;
  const [pods, newPods] = [before, after].map((each) => {
    const { metadata, spec } = each as WorkloadObject;
    return [metadata.labels?.[OWNER], spec.template.metadata?.labels, spec.template.spec];
  });
  return sameJson(pods, newPods) ? undefined : 'change the pods of the canary';
}

/** The Rollout that manages a workload or, for a canary Deployment, has made it. */
function rolloutOf(cache: Cache, workload: KubeObject): { rollout?: Rollout; actOn: typeof actOnWorkload } {
  const { namespace, labels } = workload.metadata;
  const [manager, name] = [eldest(rolloutsOf(cache, workload)), labels?.[OWNER]];
  if (manager || name === undefined) return { rollout: manager, actOn: actOnWorkload };
  return { rollout: cache.find(ROLLOUTS, labelKey({ namespace, name }))[0], actOn: actOnCanary };
}

async function isNamespaceGoing(
  cluster: Cluster,
  { metadata: { namespace: name = '' } }: KubeObject,
): Promise<boolean> {
  await cluster.refresh(NAMESPACES, { name });
  return cluster.get(NAMESPACES, { name })?.metadata.deletionTimestamp !== undefined;
}

/** Why this user may not make this write, if they may not. Rejects if the policies cannot be read. */
export async function refusalOf(cluster: Cluster, write: GuardedWrite): Promise<string | undefined> {
  const object = write.before ?? write.after;
  if (!object) return undefined;
  const ofWorkload = isRollout(object) ? undefined : rolloutOf(cluster, object);
  const stored = ofWorkload ? [ofWorkload.rollout] : [write.before, write.after];
  const [before, after] = await Promise.all(
    stored.map(async (each) => each && readUnderPolicies(cluster, each as Rollout)),
  );
  const rollouts = [before, after].filter((each) => each !== undefined);
  const unreadable = before?.status?.policies && before.inForce?.unreadable;
  if (unreadable) throw new Error(unreadable);
  const against = policiesAgainst([...new Set(rollouts.flatMap(policiesOf))], write.user);
  if (against.length === 0) return undefined;
  const act = ofWorkload ? ofWorkload.actOn(write) : await actOnRollout(cluster, before, after);
  if (!act || (!write.after && (await isNamespaceGoing(cluster, object)))) return undefined;
  const advice = 'Anyone may still abort the release or revert the template';
  return `${write.user.username} may not ${act} ${resourceId(object, object.metadata.name)}: ${whoMayApprove(against)}. ${advice}`;
}
