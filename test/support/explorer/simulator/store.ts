import { ApiError } from '../../../../src/core/objects/api-error.js';
import { NAMESPACES } from '../../../../src/core/objects/kinds.js';
import { sameKind } from '../../../../src/core/objects/object.js';
import { Store } from '../../../../src/simulator/store.js';

export const FOREGROUND = 'foregroundDeletion';
export const ORPHAN = 'orphan';

const GC_FINALIZERS = { Background: [], Foreground: [FOREGROUND], Orphan: [ORPHAN] };

/** Adds what only a user or a faulty server does: deleting a namespace, deleting with a `propagation`, silent writes. */
export class TestStore extends Store {
  isTerminating(namespace = '') {
    return this.get(NAMESPACES, { name: namespace })?.metadata.deletionTimestamp !== undefined;
  }

  listActive(type) {
    return super.listActive(type).filter(({ metadata }) => !this.isTerminating(metadata.namespace));
  }

  create(object) {
    const { namespace } = object.metadata;
    if (this.isTerminating(namespace) && !this.get(object, object.metadata))
      throw new ApiError(403, 'Forbidden', `namespace ${namespace} is being terminated`);
    return super.create(object);
  }

  deletedMetadata(object, { force, propagation = 'Background' }) {
    const metadata = super.deletedMetadata(object, { force });
    if (sameKind(object, NAMESPACES) && !force) metadata.deletionGracePeriodSeconds = 30;
    const finalizers = [...(metadata.finalizers ?? []), ...GC_FINALIZERS[propagation]];
    return finalizers.length > 0 ? { ...metadata, finalizers } : metadata;
  }

  /** Changes the finalizers with no new resourceVersion and no watch event, as real servers have been seen to. */
  setFinalizersSilently(object, finalizers) {
    const stored = this.existing(object, object.metadata);
    this.put({ ...stored, metadata: { ...stored.metadata, finalizers } }, false);
  }
}
