import * as z from 'zod';
import { copy } from '../objects/json.js';
import type { FieldSet, KubeObject, ManagedFieldsEntry } from '../objects/object.js';
import { FIELD_MANAGER } from '../objects/write.js';

const fieldSet: z.ZodType<FieldSet> = z.lazy(() => z.record(z.string(), fieldSet));

export const fieldOwnerSchema = z.object({
  manager: z.string(),
  operation: z.enum(['Apply', 'Update']),
  apiVersion: z.string().optional(),
  fields: fieldSet,
});

/** A manager's claim to one field of an object. */
export type FieldOwner = z.output<typeof fieldOwnerSchema>;

export interface Claim extends FieldOwner {
  path: string[];
}

function ownersOf(object: KubeObject, path: string[]): FieldOwner[] {
  return (object.metadata.managedFields ?? []).flatMap(({ manager, operation, apiVersion, fieldsV1 }) => {
    const fields = path.reduce((tree, key) => tree?.[`f:${key}`], fieldsV1);
    return fields ? [{ manager, operation, apiVersion, fields }] : [];
  });
}

export function otherOwners(object: KubeObject, path: string[]): FieldOwner[] {
  return ownersOf(object, path).filter(({ manager }) => manager !== FIELD_MANAGER);
}

function union(a: FieldSet = {}, b: FieldSet = {}): FieldSet {
  return Object.fromEntries(Object.keys({ ...a, ...b }).map((key) => [key, union(a[key], b[key])]));
}

export function mergeOwners(earlier: FieldOwner[], later: FieldOwner[]): FieldOwner[] {
  const merged = new Map<string, FieldOwner>();
  for (const owner of [...earlier, ...later]) {
    const key = `${owner.operation} ${owner.manager}`;
    merged.set(key, { ...owner, fields: union(merged.get(key)?.fields, owner.fields) });
  }
  return [...merged.values()];
}

/** The object's managedFields without us. Each claimed field that we own goes back to its earlier owner. */
export function handedBack(object: KubeObject, earlier: Claim[]): ManagedFieldsEntry[] {
  const entries = copy(object.metadata.managedFields ?? []).filter(({ manager }) => manager !== FIELD_MANAGER);
  for (const { path, fields, ...owner } of earlier) {
    if (!ownersOf(object, path).some(({ manager }) => manager === FIELD_MANAGER)) continue;
    let entry = entries.find(
      ({ manager, operation, subresource }) =>
        manager === owner.manager && operation === owner.operation && !subresource,
    );
    if (!entry) entries.push((entry = { ...owner, fieldsType: 'FieldsV1' }));
    entry.fieldsV1 = union(
      entry.fieldsV1,
      path.reduceRight((tree, key) => ({ [`f:${key}`]: tree }), fields),
    );
  }
  // The API server ignores an empty list; one empty entry is how it is told to clear the field.
  return entries.length > 0 ? entries : [{} as ManagedFieldsEntry];
}
