import { NAMESPACES } from '../../core/objects/kinds.js';
import { hasFinalizer } from '../../core/objects/metadata.js';
import type { KubeObject, OwnerReference } from '../../core/objects/object.js';
import { FOREGROUND, ORPHAN, type Store } from '../store.js';

function dependents(objects: KubeObject[], owner: KubeObject, blockingOnly = false): KubeObject[] {
  const refersTo = ({ uid, blockOwnerDeletion = false }: OwnerReference): boolean =>
    uid === owner.metadata.uid && (blockOwnerDeletion || !blockingOnly);
  return objects.filter(({ metadata }) => metadata.ownerReferences?.some(refersTo));
}

function settleOwners(
  store: Store,
  objects: KubeObject[],
  byUid: Map<string | undefined, KubeObject>,
  object: KubeObject,
): void {
  const { ownerReferences = [] } = object.metadata;
  const marked = ({ uid }: OwnerReference, finalizer: string): boolean =>
    byUid.get(uid)?.metadata.finalizers?.includes(finalizer) ?? false;
  const solid = ownerReferences.filter(
    (owner) => byUid.has(owner.uid) && !marked(owner, FOREGROUND) && !marked(owner, ORPHAN),
  );
  if (solid.length === ownerReferences.length) return;
  if (solid.length > 0 || ownerReferences.some((owner) => marked(owner, ORPHAN))) {
    store.update({ ...object, metadata: { ...object.metadata, ownerReferences: solid } });
    return;
  }
  const waitedFor =
    ownerReferences.some((owner) => marked(owner, FOREGROUND)) && dependents(objects, object).length > 0;
  store.delete(object, object.metadata, { propagation: waitedFor ? 'Foreground' : 'Background' });
}

function releaseOwner(store: Store, object: KubeObject): void {
  const finalizer = [FOREGROUND, ORPHAN].find((each) => hasFinalizer(object, each));
  if (!finalizer || dependents(store.all(), object, finalizer === FOREGROUND).length > 0) return;
  store.update({
    ...object,
    metadata: { ...object.metadata, finalizers: object.metadata.finalizers?.filter((each) => each !== finalizer) },
  });
}

function emptyNamespace(store: Store, { metadata }: KubeObject): void {
  const contents = store.all().filter((object) => object.metadata.namespace === metadata.name);
  for (const object of contents) store.delete(object, object.metadata);
  if (contents.length === 0) store.delete(NAMESPACES, metadata, { force: true });
}

/** The garbage collector and the namespace controller. */
export function collectGarbage(store: Store): void {
  const objects = store.all();
  const byUid = new Map(objects.map((object) => [object.metadata.uid, object]));
  for (const object of objects) settleOwners(store, objects, byUid, object);
  const deleted = store.all().filter(({ metadata }) => metadata.deletionTimestamp);
  for (const object of deleted) releaseOwner(store, object);
  for (const object of deleted) if (object.kind === NAMESPACES.kind) emptyNamespace(store, object);
}
