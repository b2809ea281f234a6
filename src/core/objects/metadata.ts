import {
  nameOf,
  type KubeObject,
  type LabelsAndAnnotations,
  type OwnerReference,
  type ResourceType,
} from './object.js';
import type { PatchOperation, Write } from './write.js';

// These patches test the very values they depend on: a finalizer list can change with no new resourceVersion.
function tested(type: ResourceType, object: KubeObject, operations: PatchOperation[]): Write {
  const body: PatchOperation[] = [{ op: 'test', path: '/metadata/uid', value: object.metadata.uid }, ...operations];
  return { verb: 'patch', type, name: nameOf(object), patch: { type: 'json', body } };
}

function removeTested(type: ResourceType, object: KubeObject, path: string, value: unknown): Write {
  return tested(type, object, [
    { op: 'test', path, value },
    { op: 'remove', path },
  ]);
}

export function hasFinalizer(object: KubeObject, finalizer: string): boolean {
  return object.metadata.finalizers?.includes(finalizer) ?? false;
}

export function addFinalizer(type: ResourceType, object: KubeObject, finalizer: string): Write | undefined {
  if (hasFinalizer(object, finalizer) || object.metadata.deletionTimestamp) return undefined;
  const { finalizers } = object.metadata;
  return tested(type, object, [
    { op: 'test', path: '/metadata/finalizers', value: finalizers ?? null },
    { op: 'add', path: '/metadata/finalizers', value: [...(finalizers ?? []), finalizer] },
  ]);
}

export function removeFinalizer(type: ResourceType, object: KubeObject, finalizer: string): Write | undefined {
  const index = object.metadata.finalizers?.indexOf(finalizer) ?? -1;
  return index < 0 ? undefined : removeTested(type, object, `/metadata/finalizers/${index}`, finalizer);
}

/** Guarded by the UID alone, for keys that are ours on objects whose status is busy. */
export function addMetadata(type: ResourceType, object: KubeObject, added: LabelsAndAnnotations): Write {
  const body = { metadata: { uid: object.metadata.uid, ...added } };
  return { verb: 'patch', type, name: nameOf(object), patch: { type: 'merge', body } };
}

export function removeAnnotation(type: ResourceType, object: KubeObject, key: string): Write {
  const path = `/metadata/annotations/${key.replaceAll('/', '~1')}`;
  return removeTested(type, object, path, object.metadata.annotations?.[key]);
}

export function ownerReference({ apiVersion, kind, metadata }: KubeObject): OwnerReference {
  return { apiVersion, kind, name: metadata.name, uid: metadata.uid ?? '' };
}

export function controllerOf(object: KubeObject): OwnerReference | undefined {
  return object.metadata.ownerReferences?.find((owner) => owner.controller);
}
