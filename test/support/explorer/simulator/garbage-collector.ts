import { NAMESPACES } from '../../../../src/core/objects/kinds.js';
import { hasFinalizer } from '../../../../src/core/objects/metadata.js';
import { sameKind } from '../../../../src/core/objects/object.js';
import { GarbageCollector } from '../../../../src/simulator/native/garbage-collector.js';
import { FOREGROUND, ORPHAN } from './store.js';

/** Adds foreground and orphan deletion, and the namespace controller. */
export class TestGarbageCollector extends GarbageCollector {
  /** The UIDs of the objects that are being deleted. */
  terminating = new Set();

  sync(changes) {
    const { store, terminating } = this;
    super.sync(changes);
    for (const { object } of changes) if (object.metadata.deletionTimestamp) terminating.add(object.metadata.uid);
    for (const uid of terminating) {
      const object = store.withUid(uid);
      if (!object) terminating.delete(uid);
      else if (sameKind(object, NAMESPACES)) this.emptyNamespace(object);
      else this.removeFinalizer(object);
    }
  }

  /** Deletes or orphans an object whose owners are gone or going. */
  followOwners(object) {
    const { store } = this;
    const { ownerReferences = [] } = object.metadata;
    const has = ({ uid }, finalizer) => store.withUid(uid)?.metadata.finalizers?.includes(finalizer) ?? false;
    if (!ownerReferences.some((owner) => has(owner, FOREGROUND) || has(owner, ORPHAN)))
      return super.followOwners(object);
    const staying = ownerReferences.filter(
      (owner) => store.withUid(owner.uid) && !has(owner, FOREGROUND) && !has(owner, ORPHAN),
    );
    if (staying.length > 0 || ownerReferences.some((owner) => has(owner, ORPHAN))) {
      store.update({ ...object, metadata: { ...object.metadata, ownerReferences: staying } });
      return;
    }
    const waitedFor = ownerReferences.some((owner) => has(owner, FOREGROUND)) && store.dependents(object).length > 0;
    store.delete(object, object.metadata, { propagation: waitedFor ? 'Foreground' : 'Background' });
  }

  /** Lets an owner go once no dependent blocks it. */
  removeFinalizer(object) {
    const { uid, finalizers } = object.metadata;
    const finalizer = [FOREGROUND, ORPHAN].find((each) => hasFinalizer(object, each));
    const blocks = ({ metadata: { ownerReferences = [] } }) =>
      finalizer === ORPHAN || ownerReferences.some((owner) => owner.uid === uid && owner.blockOwnerDeletion);
    if (!finalizer || this.store.dependents(object).some(blocks)) return;
    const metadata = { ...object.metadata, finalizers: finalizers?.filter((each) => each !== finalizer) };
    this.store.update({ ...object, metadata });
  }

  emptyNamespace({ metadata }) {
    const contents = this.store.all().filter((object) => object.metadata.namespace === metadata.name);
    for (const object of contents) this.store.delete(object, object.metadata);
    if (contents.length === 0) this.store.delete(NAMESPACES, metadata, { force: true });
  }
}
