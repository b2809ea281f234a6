import type { KubeObject } from '../../core/objects/object.js';
import type { Change, Store } from '../store.js';

/** Deletes in the background, which is the only way that Sluice and Kubernetes' controllers ask for. */
export class GarbageCollector {
  constructor(protected readonly store: Store) {}

  sync(changes: Change[]): void {
    const affected = new Set<string | undefined>();
    for (const { object } of changes) {
      affected.add(object.metadata.uid);
      if (!object.metadata.deletionTimestamp) continue;
      for (const { metadata } of this.store.dependents(object)) affected.add(metadata.uid);
    }
    for (const uid of affected) {
      const object = this.store.withUid(uid);
      if (object) this.followOwners(object);
    }
  }

  /** Drops the references to owners that are gone, and with the last one the object. */
  protected followOwners(object: KubeObject): void {
    const { ownerReferences = [] } = object.metadata;
    const staying = ownerReferences.filter(({ uid }) => this.store.withUid(uid));
    if (staying.length === ownerReferences.length) return;
    if (staying.length === 0) this.store.delete(object, object.metadata);
    else this.store.update({ ...object, metadata: { ...object.metadata, ownerReferences: staying } });
  }
}
