import { asReleased } from '../api/as-released.js';
import { FINALIZER, PATCHED, withoutPin } from '../api/keys.js';
import { releaseOf } from '../api/position.js';
import { running, stepPositionOf } from '../api/release.js';
import { isDetached, ROLLOUTS, servicesOf, stepsOf, type Rollout } from '../api/rollout.js';
import { TRAFFIC_ROUTINGS } from '../api/traffic-routing.js';
import { copy, sameJson } from '../objects/json.js';
import { PODS, SERVICES, type Service } from '../objects/kinds.js';
import { hasFinalizer } from '../objects/metadata.js';
import { sameKind, type KubeObject, type Labels, type ResourceType } from '../objects/object.js';
import { writePath } from '../objects/paths.js';
import { asRollout, patchOwnerName, stepOf } from '../traffic-routing/as-rollout.js';
import type { Traffic } from '../traffic/capabilities.js';
import type { RoutingObjects } from '../traffic/provider.js';
import { reapply } from '../traffic/reapply.js';
import { trafficOf } from '../traffic/registry.js';
import { routeRefs } from '../traffic/route-refs.js';
import { Routing } from '../traffic/routing.js';
import { undoRecords } from '../undo/annotations.js';
import { withOurEntry } from '../undo/field-owners.js';
import { workloadStyleOf } from '../workloads/registry.js';
import { workloadOf } from './snapshot.js';
import type { Cache, Cluster } from './ports.js';
import { isReady } from '../objects/pods.js';
import { namespaceKey } from './relations.js';
import { readRouting } from './routing-objects.js';

interface Owner {
  rollout: Rollout;
  traffic: Traffic[];
}

/** Whoever made the change that a record tells of. One that is gone or has let go leaves the object to its user. */
function ownerOf(cache: Cache, namespace: string | undefined, name: string): Owner | undefined {
  const stored = cache.get(ROLLOUTS, { namespace, name });
  if (stored) {
    if (isDetached(stored) || (stored.metadata.deletionTimestamp && !hasFinalizer(stored, FINALIZER))) return undefined;
    const rollout = asReleased(stored);
    const release = running(releaseOf(rollout));
    const desired = release && stepPositionOf(release).desired.traffic;
    return { rollout, traffic: [desired, ...stepsOf(rollout).map(trafficOf)].flatMap((each) => each ?? []) };
  }
  const shared = cache
    .find(TRAFFIC_ROUTINGS, namespaceKey(TRAFFIC_ROUTINGS, namespace))
    .find(({ metadata }) => patchOwnerName(metadata.name) === name);
  return shared && { rollout: asRollout(shared), traffic: [trafficOf(stepOf(shared)) ?? {}] };
}

function names({ rollout }: Owner, object: KubeObject): boolean {
  const services = servicesOf(rollout).map((service) => ({ ...SERVICES, name: service }));
  return [...services, ...routeRefs(rollout)].some((ref) => sameKind(ref, object) && ref.name === object.metadata.name);
}

async function templateLabels(cluster: Cluster, rollout: Rollout): Promise<Labels | undefined> {
  return (await workloadOf(cluster, rollout))?.spec.template.metadata?.labels;
}

async function reapplyFor(cluster: Cluster, owner: Owner, before: KubeObject, after: KubeObject): Promise<KubeObject> {
  const { rollout, traffic } = owner;
  const { routing: cached } = await readRouting(cluster, rollout, new Map());
  const hashLabel = workloadStyleOf(rollout)?.hashLabel ?? '';
  const pods = { pods: [], leaving: [], hashLabel, labels: await templateLabels(cluster, rollout) };
  const open = (object: KubeObject): Routing => {
    const get: RoutingObjects['get'] = <T extends KubeObject>(type: ResourceType<T>, name: string) =>
      sameKind(type, object) && name === object.metadata.name ? (object as T) : cached.get(type, name);
    return new Routing(rollout, { ...cached, get }, pods);
  };
  return reapply(open, before, after, traffic);
}

/** A pin would empty a Service that has been pointed at other pods. */
async function leavesNoPod(cluster: Cluster, before: KubeObject, after: KubeObject): Promise<boolean> {
  if (!sameKind(after, SERVICES)) return false;
  const [earlier, matchLabels] = [before, after].map((each) => (each as Service).spec.selector);
  if (sameJson(earlier, matchLabels)) return false;
  if (Object.keys(withoutPin(matchLabels)).length === 0) return true;
  const pods = await cluster.list(PODS, { namespace: after.metadata.namespace, selector: { matchLabels } });
  return !pods.some(isReady);
}

/** Someone's update of a Service or route, with the changes of every running release put back. */
export async function admitRoutingObject(cluster: Cluster, before: KubeObject, after: KubeObject): Promise<KubeObject> {
  const records = [...undoRecords(before)];
  let draft = copy(after);
  const owners = new Map<string, Owner>();
  for (const [key, { rollout: name }] of records) {
    const owner = owners.get(name) ?? ownerOf(cluster, before.metadata.namespace, name);
    if (!owner || !names(owner, before)) continue;
    owners.set(name, owner);
    writePath(draft, ['metadata', 'annotations', key], before.metadata.annotations?.[key]);
    writePath(draft, ['metadata', 'labels', PATCHED], 'true');
  }
  if (owners.size === 0) return after;
  const recorded = draft;
  for (const owner of owners.values()) draft = await reapplyFor(cluster, owner, before, draft);
  if (await leavesNoPod(cluster, before, draft)) return recorded;
  return copy({ ...draft, metadata: { ...draft.metadata, managedFields: withOurEntry(before, draft) } });
}
