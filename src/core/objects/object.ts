import type { V1ObjectMeta, V1OwnerReference } from '@kubernetes/client-node';
import { digest, type Plain } from './json.js';

export type Labels = Record<string, string>;

/** How an object, a type or a reference names a kind. */
export interface Kind {
  apiVersion: string;
  kind: string;
}

export type OwnerReference = Plain<V1OwnerReference>;

/** A `fieldsV1` tree: every key is a field, and an empty object is a leaf. */
export interface FieldSet {
  [field: string]: FieldSet;
}

export interface ManagedFieldsEntry {
  manager: string;
  operation: 'Apply' | 'Update';
  apiVersion?: string;
  subresource?: string;
  time?: string;
  fieldsType?: 'FieldsV1';
  fieldsV1?: FieldSet;
}

/** Names one object of a known type. Cluster-scoped objects have no namespace. */
export interface ObjectName {
  name: string;
  namespace?: string;
}

export interface LabelsAndAnnotations {
  labels?: Labels;
  annotations?: Labels;
}

/** The client library's type has Dates where JSON has text. */
export interface ObjectMeta
  extends Omit<Plain<V1ObjectMeta>, 'name' | `${string}Timestamp` | 'managedFields'>, ObjectName {
  creationTimestamp?: string;
  deletionTimestamp?: string;
  managedFields?: ManagedFieldsEntry[];
}

/** An object as the API server sends it. Our types name only the fields we read; the others are still there. */
export interface KubeObject extends Kind {
  metadata: ObjectMeta;
}

export interface Condition {
  type: string;
  status: string;
  reason?: string;
  message?: string;
  observedGeneration?: number;
}

export interface ResourceType<T extends KubeObject = KubeObject> extends Kind {
  plural: string;
  /** Never set: it ties the type to the shape of its objects. */
  shape?: T;
}

export function resourceType<T extends KubeObject>(apiVersion: string, kind: string, plural: string): ResourceType<T> {
  return { apiVersion, kind, plural };
}

export function groupOf({ apiVersion }: { apiVersion: string }): string {
  return apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));
}

/** Versions do not matter, but groups do: Knative has a Service, and Argo a Rollout. */
export function sameKind(a: Kind, b: Kind): boolean {
  return a.kind === b.kind && groupOf(a) === groupOf(b);
}

/** As kubectl spells a kind with its group. */
export function qualifiedKind(kind: Kind): string {
  return `${kind.kind}.${groupOf(kind)}`;
}

export function typeKey({ apiVersion, kind }: Kind): string {
  return `${apiVersion}/${kind}`;
}

const MAX_NAME_LENGTH = 63;

/** Fits a Service name, a label value or an annotation name. Long names that differ anywhere stay distinct. */
export function fitName(base: string, suffix = ''): string {
  if (base.length + suffix.length <= MAX_NAME_LENGTH) return base + suffix;
  const tail = `-${digest(base, 8)}${suffix}`;
  return base.slice(0, MAX_NAME_LENGTH - tail.length).replace(/(?<![.-])[.-]+$/, '') + tail;
}

export function nameOf({ metadata: { name, namespace } }: KubeObject): ObjectName {
  return { name, namespace };
}

/** How status, logs and Events refer to an object in the Rollout's namespace. */
export function resourceId(type: { kind: string }, name: string): string {
  return `${type.kind}/${name}`;
}

/** Sorted, so that a decision does not depend on the order in which a cache was filled. Ordinals come out in order. */
export function byName<T extends KubeObject>(objects: T[]): T[] {
  return objects.toSorted(
    ({ metadata: a }, { metadata: b }) => a.name.length - b.name.length || (a.name < b.name ? -1 : 1),
  );
}
