import * as z from 'zod';
import { UNDO_PREFIX } from '../api/keys.js';
import { routingSchema } from '../api/spec.js';
import { parseJson } from '../objects/json.js';
import { memoized } from '../objects/memo.js';
import type { KubeObject, Labels } from '../objects/object.js';
import { fieldOwnerSchema } from './field-owners.js';

const weights = z.record(z.string(), z.number());
const path = z.array(z.string());

const split = z.object({
  rule: z.string(),
  authored: weights,
  /** The backends for which the user wrote no weight. */
  omitted: z.array(z.string()).optional(),
  written: weights,
});

const change = z.object({ path, original: z.unknown().optional(), written: z.unknown().optional() });

const details = z.object({
  canary: z.string().optional(),
  splits: z.array(split).optional(),
  /** Annotations that hold rules, as the user typed them. */
  texts: z.array(z.string()).optional(),
  /** What a script did, for which weight, and the generation that this gave the object. */
  changes: z.array(change).optional(),
  weight: z.number().optional(),
  generation: z.number().optional(),
  /** The subsets of a DestinationRule that are pinned, or added. */
  subsets: z.array(z.string()).optional(),
});

const noteSchema = details.extend({
  version: z.literal(1),
  rollout: z.string(),
  ...routingSchema.pick({ service: true, gracePeriodSeconds: true, ingress: true }).shape,
  /** With no path, a claim is to the first field that is borrowed. */
  owners: z.array(fieldOwnerSchema.extend({ path: path.optional() })),
});

/** Describes our change on the changed object itself, so that it can be undone with no status and no Rollout. */
export type UndoNote = z.output<typeof noteSchema>;
export type Details = z.output<typeof details>;
export type Split = z.output<typeof split>;
export type Change = z.output<typeof change>;

export function detailsOf({ canary, splits, texts, changes, weight, generation, subsets }: Details): Details {
  return { canary, splits, texts, changes, weight, generation, subsets };
}

const notesIn = memoized((annotations: Labels): ReadonlyMap<string, UndoNote> => {
  const notes = new Map<string, UndoNote>();
  for (const [key, text] of Object.entries(annotations)) {
    const note = key.startsWith(UNDO_PREFIX) ? noteSchema.safeParse(parseJson(text)).data : undefined;
    if (note) notes.set(key, note);
  }
  return notes;
});

/** By annotation key. */
export function undoNotes({ metadata: { annotations } }: KubeObject): ReadonlyMap<string, UndoNote> {
  return annotations ? notesIn(annotations) : new Map();
}
