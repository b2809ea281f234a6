export type Labels = Record<string, string>;

/** How an object, a type or a reference names a kind. */
export interface Kind {
  apiVersion: string;
  kind: string;
}

export interface OwnerReference extends Kind {
  name: string;
  uid: string;
  controller?: boolean;
  blockOwnerDeletion?: boolean;
}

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

export interface ObjectMeta extends ObjectName, LabelsAndAnnotations {
  uid?: string;
  resourceVersion?: string;
  generation?: number;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  deletionGracePeriodSeconds?: number;
  finalizers?: string[];
  ownerReferences?: OwnerReference[];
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
