import { hasFinalizer } from '../../core/objects/metadata.js';
import type { KubeObject } from '../../core/objects/object.js';
import { FOREGROUND, type Change, type Store } from '../store.js';

/** Deletes in the background and in the foreground. */
export class GarbageCollector {
  /** The UIDs of the objects that are being deleted. */
  private readonly terminating = new Set<string | undefined>();

  constructor(protected readonly store: Store) {}

  sync(changes: Change[]): void {
    const affected = new Set<string | undefined>();
    for (const { object } of changes) {
      affected.add(object.metadata.uid);
      if (!object.metadata.deletionTimestamp) continue;
      this.terminating.add(object.metadata.uid);
      for (const { metadata } of this.store.dependents(object)) affected.add(metadata.uid);
    }
    for (const uid of affected) {
      const object = this.store.withUid(uid);
      if (object) this.followOwners(object);
    }
    for (const uid of this.terminating) {
      const object = this.store.withUid(uid);
      if (object) this.finishDeleting(object);
      else this.terminating.delete(uid);
    }
  }

  /** Drops the references to owners that are gone or wait for it to go, and with the last one the object. */
  protected followOwners(object: KubeObject): void {
    const { store } = this;
    const { ownerReferences = [] } = object.metadata;
    const staying = ownerReferences.filter(({ uid }) => {
      const owner = store.withUid(uid);
      return owner && !hasFinalizer(owner, FOREGROUND);
    });
    if (staying.length === ownerReferences.length) return;
    if (staying.length > 0) {
      store.update({ ...object, metadata: { ...object.metadata, ownerReferences: staying } });
      return;
    }
    const waitedFor = ownerReferences.some(({ uid }) => store.withUid(uid)) && store.dependents(object).length > 0;
    store.delete(object, object.metadata, { propagation: waitedFor ? 'Foreground' : 'Background' });
  }

  /** Lets an owner go once no dependent blocks it. */
  protected finishDeleting(object: KubeObject): void {
    if (!hasFinalizer(object, FOREGROUND)) return;
    const references = this.store.dependents(object).flatMap(({ metadata }) => metadata.ownerReferences ?? []);
    if (!references.some(({ uid, blockOwnerDeletion }) => uid === object.metadata.uid && blockOwnerDeletion))
      this.removeFinalizer(object, FOREGROUND);
  }

  protected removeFinalizer(object: KubeObject, finalizer: string): void {
    const finalizers = object.metadata.finalizers?.filter((each) => each !== finalizer);
    this.store.update({ ...object, metadata: { ...object.metadata, finalizers } });
  }
}
