import { NAMESPACES } from '../../../../src/core/objects/kinds.js';
import { hasFinalizer } from '../../../../src/core/objects/metadata.js';
import { sameKind } from '../../../../src/core/objects/object.js';
import { GarbageCollector } from '../../../../src/simulator/native/garbage-collector.js';
import { ORPHAN } from './store.js';

/** Adds orphan deletion, and the namespace controller. */
export class TestGarbageCollector extends GarbageCollector {
  followOwners(object) {
    const { ownerReferences = [] } = object.metadata;
    const orphans = ({ uid }) => this.store.withUid(uid)?.metadata.finalizers?.includes(ORPHAN);
    if (!ownerReferences.some(orphans)) return super.followOwners(object);
    const staying = ownerReferences.filter((owner) => this.store.withUid(owner.uid) && !orphans(owner));
    this.store.update({ ...object, metadata: { ...object.metadata, ownerReferences: staying } });
  }

  finishDeleting(object) {
    if (sameKind(object, NAMESPACES)) this.emptyNamespace(object);
    else if (!hasFinalizer(object, ORPHAN)) super.finishDeleting(object);
    else if (this.store.dependents(object).length === 0) this.removeFinalizer(object, ORPHAN);
  }

  emptyNamespace({ metadata }) {
    const contents = this.store.all().filter((object) => object.metadata.namespace === metadata.name);
    for (const object of contents) this.store.delete(object, object.metadata);
    if (contents.length === 0) this.store.delete(NAMESPACES, metadata, { force: true });
  }
}
