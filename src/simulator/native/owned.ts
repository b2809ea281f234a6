import { NAMESPACES, PODS, type Pod, type PodTemplate } from '../../core/objects/kinds.js';
import { controllerOf, ownerReference } from '../../core/objects/metadata.js';
import type { KubeObject, Labels, ObjectMeta, ResourceType } from '../../core/objects/object.js';
import { isLive } from '../../core/objects/pods.js';
import type { Store } from '../store.js';

export function ownedBy<T extends KubeObject>(store: Store, type: ResourceType<T>, owner: KubeObject): T[] {
  return store.dependents(owner, type).filter((object) => controllerOf(object)?.uid === owner.metadata.uid);
}

/** The objects that their controller still acts for: neither they nor their namespace is being deleted. */
export function listActive<T extends KubeObject>(store: Store, type: ResourceType<T>): T[] {
  const terminating = (name = ''): boolean => store.get(NAMESPACES, { name })?.metadata.deletionTimestamp !== undefined;
  return store.list(type).filter((object) => isLive(object) && !terminating(object.metadata.namespace));
}

export function childMetadata(owner: KubeObject, name: string, labels: Labels | undefined): ObjectMeta {
  const ownerReferences = [{ controller: true, blockOwnerDeletion: true, ...ownerReference(owner) }];
  return { name, namespace: owner.metadata.namespace, labels: labels ?? {}, ownerReferences };
}

export function createPod(
  store: Store,
  owner: KubeObject,
  { metadata, spec = { containers: [] } }: PodTemplate,
  suffix = store.changes.length.toString(36),
): void {
  const name = `${owner.metadata.name}-${suffix}`;
  const annotations = metadata?.annotations ?? {};
  store.create<Pod>({
    apiVersion: PODS.apiVersion,
    kind: PODS.kind,
    metadata: { ...childMetadata(owner, name, metadata?.labels), annotations },
    spec,
  });
}
