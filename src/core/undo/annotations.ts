import * as z from 'zod';
import { ORIGINAL, UNDO_PREFIX } from '../api/keys.js';
import { routingSchema } from '../api/spec.js';
import { parseJson } from '../objects/json.js';
import { memoized } from '../objects/memo.js';
import type { KubeObject, Labels } from '../objects/object.js';
import { fieldOwnerSchema, mergeClaims, nestFields, type Claim } from './field-owners.js';
import { detailsSchema, pathSchema, type UndoRecord } from './undo-record.js';

// An undo record is stored in one of two annotations. Users' GitOps settings and the webhook's match conditions name
// both keys, so each keeps its own spelling of the record.

/** `sluice.dev/original`, on a workload. */
const holdSchema = z
  .object({
    version: z.literal(1),
    rollout: z.string(),
    /** By dotted path in the spec; null where the user set none. */
    values: z.record(z.string(), z.unknown()),
    /** By top-level field of the spec. */
    owners: z.record(z.string(), z.array(fieldOwnerSchema)),
  })
  .transform(({ rollout, values, owners }): UndoRecord => {
    const originals = Object.entries(values).map(([path, value]) => ({
      path: ['spec', ...path.split('.')],
      value: value ?? undefined,
    }));
    const claims = Object.entries(owners).flatMap(([field, list]) =>
      list.map((owner) => ({ ...owner, path: ['spec', field] })),
    );
    return { rollout, owners: claims, details: { originals } };
  });

function encodeHold({ rollout, details: { originals = [] } }: UndoRecord, claims: Claim[]): object {
  const owners: Record<string, object[]> = {};
  const topLevel = claims.map(({ path, fields, ...owner }) => ({
    ...owner,
    path: path.slice(1, 2),
    fields: nestFields(path.slice(2), fields),
  }));
  for (const { path, ...owner } of mergeClaims(topLevel)) (owners[path.join()] ??= []).push(owner);
  const values = Object.fromEntries(originals.map(({ path, value }) => [path.slice(1).join('.'), value ?? null]));
  return { version: 1, rollout, values, owners };
}

/** `undo.sluice.dev/<rollout>`, on a Service or route. */
const noteSchema = detailsSchema
  .extend({
    version: z.literal(1),
    rollout: z.string(),
    ...routingSchema.pick({ service: true, canaryService: true, gracePeriodSeconds: true, ingress: true }).shape,
    owners: z.array(fieldOwnerSchema.extend({ path: pathSchema.optional() })),
  })
  .transform(({ rollout, service, canaryService, gracePeriodSeconds, ingress, owners, ...rest }): UndoRecord => {
    return {
      rollout,
      routing: { service, canaryService, gracePeriodSeconds, ingress },
      owners,
      details: detailsSchema.parse(rest),
    };
  });

export function encodeRecord(key: string, record: UndoRecord & { owners: Claim[] }): string {
  const { rollout, routing, owners, details } = record;
  if (key === ORIGINAL) return JSON.stringify(encodeHold(record, owners));
  return JSON.stringify({ version: 1, rollout, ...routing, owners, ...details });
}

const recordsIn = memoized((annotations: Labels): ReadonlyMap<string, UndoRecord> => {
  const records = new Map<string, UndoRecord>();
  for (const [key, text] of Object.entries(annotations)) {
    if (key !== ORIGINAL && !key.startsWith(UNDO_PREFIX)) continue;
    const record = (key === ORIGINAL ? holdSchema : noteSchema).safeParse(parseJson(text)).data;
    if (record) records.set(key, record);
  }
  return records;
});

/** The records that can be read, by annotation key. */
export function undoRecords({ metadata: { annotations } }: KubeObject): ReadonlyMap<string, UndoRecord> {
  return annotations ? recordsIn(annotations) : new Map();
}
