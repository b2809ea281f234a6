import * as z from 'zod';
import type { RoutingSpec } from '../api/spec.js';
import { stickyId } from '../api/status.js';
import type { Claim } from './field-owners.js';

/** Longer than a script's result can be deep. */
export const pathSchema = z.array(z.string()).max(100);

const weights = z.record(
  z.string(),
  z
    .number()
    .min(0)
    .max(2 ** 32),
);

/** One rule's weights by backend, as the user wrote them and as we did. */
const weightChange = z.object({
  rule: z.string(),
  authored: weights,
  /** The backends for which the user wrote no weight. */
  omitted: z.array(z.string()).optional(),
  written: weights,
});

const annotations = z.record(z.string(), z.string());

const addedRule = z.object({ rule: z.string(), digest: z.string() });

const change = z.object({
  path: pathSchema,
  original: z.unknown().optional(),
  written: z.unknown().optional(),
});

/** A field that was listed many times would be undone as many times. Sorted, a path comes right before those within it. */
function areDisjoint(changes: { path: string[] }[]): boolean {
  const paths = changes.map(({ path }) => path.map((key) => JSON.stringify(key)).join('')).sort();
  return paths.every((path, index) => !paths[index + 1]?.startsWith(path));
}

/** What each provider needs to find its own change again. Clusters store these keys, so none may be renamed. */
export const detailsSchema = z.object({
  /** The name of the canary Service that the route leads to. */
  canary: z.string().optional(),
  /** The rules whose weights we changed. */
  splits: z.array(weightChange).optional(),
  /** The rules that we added, and the digests of the user's own rules that lead to the canary. */
  added: z.array(addedRule).optional(),
  usersOwn: z.array(z.string()).optional(),
  /** Annotations that hold rules, as the user typed them. */
  texts: z.array(z.string()).optional(),
  /** The cookie that we had the route set, and the percentage of requests that we had it copy. */
  sticky: z.object({ id: stickyId, maxAgeSeconds: z.int32() }).optional(),
  mirror: z.int32().min(1).max(100).optional(),
  /** The rules that got either, if they had an empty list or map. */
  empties: z.array(z.record(z.string(), z.unknown())).optional(),
  /** An Ingress's annotations for cookie affinity. */
  affinity: z.object({ originals: annotations, written: annotations }).optional(),
  /** What a script did, for which weight, and the generation that this gave the object. */
  changes: z.array(change).refine(areDisjoint).optional(),
  weight: z.int32().optional(),
  generation: z.number().optional(),
  /** The subsets of a DestinationRule that are pinned, or added. */
  subsets: z.array(z.string()).optional(),
});

export type WeightChange = z.output<typeof weightChange>;
export type Change = z.output<typeof change>;

export interface Field {
  path: string[];
  /** Undefined for a field that is absent. */
  value: unknown;
}

export interface Details extends z.output<typeof detailsSchema> {
  /** The user's values of the fields that a hold takes over. */
  originals?: Field[];
}

/** Describes our change on the changed object itself, so that it can be undone with no status and no Rollout. */
export interface UndoRecord {
  rollout: string;
  /** For a Service or route: the entry of `trafficRoutings` that named it. */
  routing?: Pick<RoutingSpec, 'service' | 'canaryService' | 'gracePeriodSeconds' | 'ingress'>;
  /** Who owned the fields before we wrote them. A claim with no path is to the first field that we may write. */
  owners: (Omit<Claim, 'path'> & { path?: string[] })[];
  details: Details;
}
