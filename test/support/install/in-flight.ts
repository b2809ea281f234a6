import { ROLLOUTS } from '../../../src/core/api/rollout.js';
import { DEPLOYMENTS, HTTP_ROUTES, REPLICA_SETS, SERVICES } from '../../../src/core/objects/kinds.js';

export const FIXTURES = new URL('../../fixtures/in-flight/', import.meta.url);

const TYPES = [ROLLOUTS, DEPLOYMENTS, REPLICA_SETS, SERVICES, HTTP_ROUTES];

/** An app's objects as stored, less what only their own cluster can use. Kubernetes makes the pods again. */
export async function capture(app) {
  const objects = (await Promise.all(TYPES.map((type) => app.list(type)))).flat();
  for (const object of objects) {
    for (const field of ['namespace', 'resourceVersion', 'creationTimestamp', 'generation'])
      delete object.metadata[field];
    for (const field of ['clusterIP', 'clusterIPs']) delete object.spec[field];
    if (object.kind !== ROLLOUTS.kind) delete object.status;
  }
  return objects;
}

/** Puts captured objects into the app's namespace, with their owners, field managers and status. No controller may be running. */
export async function restore(app, objects) {
  const { client, namespace } = app;
  const typeOf = ({ kind }) => TYPES.find((type) => type.kind === kind);
  const uids = new Map();
  const pending = [...objects];
  while (pending.length > 0) {
    const next = pending.findIndex(({ metadata }) =>
      (metadata.ownerReferences ?? []).every(({ uid }) => uids.has(uid)),
    );
    if (next < 0)
      throw new Error(`${pending[0].kind} ${pending[0].metadata.name} has an owner that is not in the fixture`);
    const [object] = pending.splice(next, 1);
    const ownerReferences = object.metadata.ownerReferences?.map((owner) => ({ ...owner, uid: uids.get(owner.uid) }));
    const metadata = { ...object.metadata, namespace, ownerReferences, uid: undefined, managedFields: undefined };
    // Paused for now, or Kubernetes would make a ReplicaSet before the recorded one is back.
    const spec = object.kind === DEPLOYMENTS.kind ? { ...object.spec, paused: true } : object.spec;
    uids.set(object.metadata.uid, (await client.create(typeOf(object), { ...object, metadata, spec })).metadata.uid);
  }
  for (const { kind, metadata, spec, status } of objects) {
    const patch = (body, subresource) =>
      client.patch(typeOf({ kind }), { namespace, name: metadata.name }, { type: 'merge', body, subresource });
    if (kind === DEPLOYMENTS.kind) await patch({ spec: { paused: spec.paused ?? null } });
    if (status) await patch({ status }, 'status');
    await patch({ metadata: { managedFields: metadata.managedFields } });
  }
}
