import { hasCode } from '../../core/objects/api-error.js';
import { PODS, type Pod, type PodTemplate } from '../../core/objects/kinds.js';
import { ownerReference } from '../../core/objects/metadata.js';
import type { KubeObject, Labels, ObjectMeta } from '../../core/objects/object.js';
import type { Store } from '../store.js';

export function childMetadata(owner: KubeObject, name: string, labels: Labels | undefined): ObjectMeta {
  const ownerReferences = [{ controller: true, blockOwnerDeletion: true, ...ownerReference(owner) }];
  return { name, namespace: owner.metadata.namespace, labels: labels ?? {}, ownerReferences };
}

/** Returns the API server's message if it refuses. With no ordinal, the pod gets a name that no other has had. */
export function createPod(
  store: Store,
  owner: KubeObject,
  template: PodTemplate,
  ordinal?: number,
): string | undefined {
  const name = `${owner.metadata.name}-${ordinal ?? store.changes.length.toString(36)}`;
  const { labels, annotations = {} } = template.metadata ?? {};
  const metadata = { ...childMetadata(owner, name, labels), annotations };
  const { spec = { containers: [] } } = template;
  try {
    store.create<Pod>({ apiVersion: PODS.apiVersion, kind: PODS.kind, metadata, spec });
    return undefined;
  } catch (error) {
    if (hasCode(error, 403)) return error.message;
    throw error;
  }
}

/** Kubernetes stores times in whole seconds, so names decide between the objects of one second. */
export function oldestFirst<T extends KubeObject>(objects: T[]): T[] {
  const key = ({ metadata }: T): string => `${metadata.creationTimestamp?.slice(0, 19) ?? ''} ${metadata.name}`;
  return objects.toSorted((a, b) => (key(a) < key(b) ? -1 : 1));
}
