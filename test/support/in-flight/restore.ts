import { PODS, REPLICA_SETS } from '../../../src/core/objects/kinds.js';
import { isReady } from '../../../src/core/objects/pods.js';
import { until } from '../../../src/sandbox/until.js';

const ofKind = (objects, ...kinds) => objects.filter(({ kind }) => kinds.includes(kind));

/** Leaves out what Kubernetes was about to remove: objects whose owners have all gone, and a ReplicaSet's deleted pods. */
function surviving(objects) {
  const uids = new Set(objects.map(({ metadata }) => metadata.uid));
  const kept = objects.filter(({ metadata: { ownerReferences: owners, deletionTimestamp } }) => {
    if (!owners?.length) return true;
    return owners.some(({ uid }) => uids.has(uid)) && !(deletionTimestamp && owners[0].kind === 'ReplicaSet');
  });
  return kept.length === objects.length ? kept : surviving(kept);
}

/** Puts recorded objects into an app's namespace on a real API server. Sluice's controller must not be running. */
class Restoration {
  types = new Map();
  /** The new UID for each recorded one. */
  uids = new Map();

  constructor(app, objects) {
    this.app = app;
    this.client = app.client;
    this.objects = surviving(objects);
  }

  async run() {
    for (const { apiVersion, kind } of this.objects)
      if (!this.types.has(kind)) this.types.set(kind, await this.client.discover(apiVersion, kind));
    await this.createFromPodsUp();
    for (const object of this.objects) await this.restoreMetadataAndStatus(object);
    for (const object of this.objects.filter(({ metadata }) => metadata.deletionTimestamp)) {
      const foreground = object.metadata.finalizers?.includes('foregroundDeletion');
      await this.client.delete(...this.address(object), { propagation: foreground ? 'Foreground' : 'Background' });
    }
  }

  address({ kind, metadata: { name } }) {
    return [this.types.get(kind), { namespace: this.app.namespace, name }];
  }

  /** Each owner adopts what is already there. One that came first would make pods and revisions of its own. */
  async createFromPodsUp() {
    const { app, objects } = this;
    await this.create(ofKind(objects, 'Pod', 'ControllerRevision'));
    await app.untilObjects('the pods', PODS, (pods) => pods.every(isReady));
    await this.create(ofKind(objects, 'ReplicaSet'));
    const isFull = ({ spec, status }) => status.observedGeneration && (status.readyReplicas ?? 0) === spec.replicas;
    await app.untilObjects('the ReplicaSets', REPLICA_SETS, (sets) => sets.every(isFull));
    // The user's selector matches the canary's ReplicaSet too, so the canary Deployment has to adopt it first.
    const workloads = ofKind(objects, 'Deployment', 'StatefulSet', 'DaemonSet');
    for (const workload of workloads.toSorted((a, b) => b.metadata.name.length - a.metadata.name.length)) {
      await this.create([workload]);
      await until(
        'its controller',
        async () => (await this.client.get(...this.address(workload))).status.observedGeneration,
      );
    }
    await this.create(objects.filter(({ metadata }) => !this.uids.has(metadata.uid)));
  }

  async create(objects) {
    for (const object of objects) {
      const { uid, name, labels, annotations, finalizers } = object.metadata;
      const metadata = { namespace: this.app.namespace, name, labels, annotations };
      metadata.finalizers = finalizers?.filter((each) => each !== 'foregroundDeletion');
      const spec = object.spec && { ...object.spec, clusterIP: undefined, clusterIPs: undefined };
      const created = await this.client.create(this.types.get(object.kind), {
        ...object,
        metadata,
        spec,
        status: undefined,
      });
      this.uids.set(uid, created.metadata.uid);
    }
  }

  async restoreMetadataAndStatus(object) {
    const { kind, metadata, status } = object;
    // The workload controllers have adopted these.
    if (['Pod', 'ReplicaSet', 'ControllerRevision'].includes(kind)) return;
    const patch = (body, subresource) =>
      this.client.patch(...this.address(object), { type: 'merge', body, subresource });
    if (status && ['Rollout', 'TrafficRouting'].includes(kind)) await patch({ status }, 'status');
    // Kubernetes works out the rest of a workload's status again, but cannot tell which revision was current.
    if (kind === 'StatefulSet') await patch({ status: { currentRevision: status.currentRevision } }, 'status');
    const owners = metadata.ownerReferences?.map((owner) => ({ ...owner, uid: this.uids.get(owner.uid) ?? owner.uid }));
    if (owners) await patch({ metadata: { ownerReferences: owners } });
    if (metadata.managedFields) await patch({ metadata: { managedFields: metadata.managedFields } });
  }
}

export function restore(app, objects) {
  return new Restoration(app, objects).run();
}
