import { ApiError } from '../../../../src/core/objects/api-error.js';
import { NAMESPACES, PODS } from '../../../../src/core/objects/kinds.js';
import { sameKind } from '../../../../src/core/objects/object.js';
import { Store } from '../../../../src/simulator/store.js';
import { recordFailedCreate } from './events.js';
import { quotaRefusal } from './quotas.js';
import { prefixModifiers } from './rewrites.js';

export const ORPHAN = 'orphan';

/** Adds what a plan never meets: deleted namespaces, orphans, refused pods and silent writes. */
export class TestStore extends Store {
  /** An admission policy, which gives the reason why it refuses a pod. */
  refusePod;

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
    if (sameKind(object, PODS)) this.admitPod(object);
    return super.create(object);
  }

  /** The HTTPRoute CRD's own rule. */
  put(object, ...rest) {
    const isInvalid = (rule) =>
      prefixModifiers(rule).length > 0 && (rule.matches?.length > 1 || rule.matches?.[0].path.type !== 'PathPrefix');
    if (object.kind === 'HTTPRoute' && object.spec.rules?.some(isInvalid))
      throw new ApiError(422, 'Invalid', 'with replacePrefixMatch, exactly one PathPrefix match must be specified');
    return super.put(object, ...rest);
  }

  admitPod(pod) {
    const cause = this.refusePod?.(pod) ?? quotaRefusal(this, pod.metadata.namespace);
    if (!cause) return;
    const message = `pods "${pod.metadata.name}" is forbidden: ${cause}`;
    recordFailedCreate(this, pod, cause, message);
    throw new ApiError(403, 'Forbidden', message);
  }

  deletedMetadata(object, { force, propagation }) {
    const metadata = super.deletedMetadata(object, { force, propagation });
    if (sameKind(object, NAMESPACES) && !force) metadata.deletionGracePeriodSeconds = 30;
    return propagation === 'Orphan' ? { ...metadata, finalizers: [...(metadata.finalizers ?? []), ORPHAN] } : metadata;
  }

  /** Changes the finalizers with no new resourceVersion and no watch event, as real servers have been seen to. */
  setFinalizersSilently(object, finalizers) {
    const stored = this.existing(object, object.metadata);
    this.put({ ...stored, metadata: { ...stored.metadata, finalizers } }, false);
  }
}
