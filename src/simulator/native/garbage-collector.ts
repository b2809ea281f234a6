import { NAMESPACES } from '../../core/objects/kinds.js';
import { hasFinalizer } from '../../core/objects/metadata.js';
import { sameKind, type KubeObject, type OwnerReference } from '../../core/objects/object.js';
import { FOREGROUND, ORPHAN, type Change, type Store } from '../store.js';

/** The garbage collector and the namespace controller. */
export class GarbageCollector {
  /** The UIDs of the objects that are being deleted. */
  private readonly terminating = new Set<string | undefined>();

  constructor(private readonly store: Store) {}

  sync(changes: Change[]): void {
    const { store, terminating } = this;
    const affected = new Set<string | undefined>();
    for (const { object } of changes) {
      affected.add(object.metadata.uid);
      if (!object.metadata.deletionTimestamp) continue;
      terminating.add(object.metadata.uid);
      for (const { metadata } of store.dependents(object)) affected.add(metadata.uid);
    }
    for (const uid of affected) {
      const object = store.withUid(uid);
      if (object) this.followOwners(object);
    }
    for (const uid of terminating) {
      const object = store.withUid(uid);
      if (!object) terminating.delete(uid);
      else if (sameKind(object, NAMESPACES)) this.emptyNamespace(object);
      else this.removeFinalizer(object);
    }
  }

  /** Deletes or orphans an object whose owners are gone or going. */
  private followOwners(object: KubeObject): void {
    const { store } = this;
    const { ownerReferences = [] } = object.metadata;
    const has = ({ uid }: OwnerReference, finalizer: string): boolean =>
      store.withUid(uid)?.metadata.finalizers?.includes(finalizer) ?? false;
    const staying = ownerReferences.filter(
      (owner) => store.withUid(owner.uid) && !has(owner, FOREGROUND) && !has(owner, ORPHAN),
    );
    if (staying.length === ownerReferences.length) return;
    if (staying.length > 0 || ownerReferences.some((owner) => has(owner, ORPHAN))) {
      store.update({ ...object, metadata: { ...object.metadata, ownerReferences: staying } });
      return;
    }
    const waitedFor = ownerReferences.some((owner) => has(owner, FOREGROUND)) && store.dependents(object).length > 0;
    store.delete(object, object.metadata, { propagation: waitedFor ? 'Foreground' : 'Background' });
  }

  /** Lets an owner go once no dependent blocks it. */
  private removeFinalizer(object: KubeObject): void {
    const { uid, finalizers } = object.metadata;
    const finalizer = [FOREGROUND, ORPHAN].find((each) => hasFinalizer(object, each));
    const blocks = ({ metadata: { ownerReferences = [] } }: KubeObject): boolean =>
      finalizer === ORPHAN || ownerReferences.some((owner) => owner.uid === uid && owner.blockOwnerDeletion);
    if (!finalizer || this.store.dependents(object).some(blocks)) return;
    const metadata = { ...object.metadata, finalizers: finalizers?.filter((each) => each !== finalizer) };
    this.store.update({ ...object, metadata });
  }

  private emptyNamespace({ metadata }: KubeObject): void {
    const contents = this.store.all().filter((object) => object.metadata.namespace === metadata.name);
    for (const object of contents) this.store.delete(object, object.metadata);
    if (contents.length === 0) this.store.delete(NAMESPACES, metadata, { force: true });
  }
}
