import * as z from 'zod';
import { parseJson } from '../objects/json.js';
import type { KubeObject } from '../objects/object.js';
import { attributionSchema, type Attribution } from './history.js';
import { ABORT, APPROVE, OVERRIDE, PROMOTE, REQUESTED_BY } from './keys.js';
import type { Rollout } from './rollout.js';

// Only admission writes this annotation. A webhook that fails closed sees every write that puts the object's own UID
// into it, so a text with that UID can be believed, and a text without it is a copy from elsewhere.

const recordSchema = z.object({ by: z.record(z.string(), attributionSchema) });

/** By the annotation that was set. */
export type Attributions = Partial<Record<string, Attribution>>;

export function attributionsOf({ metadata: { uid, annotations } }: KubeObject): Attributions {
  const text = annotations?.[REQUESTED_BY];
  return (uid && text?.includes(uid) ? recordSchema.safeParse(parseJson(text)).data?.by : undefined) ?? {};
}

export function encodeAttributions({ metadata: { uid } }: KubeObject, by: Attributions): string | undefined {
  return Object.values(by).some(Boolean) ? JSON.stringify({ uid, by }) : undefined;
}

export const COMMANDS = [ABORT, PROMOTE, APPROVE, OVERRIDE] as const;

/** Leaves out the commands that have changed since, which they can while no webhook answers. */
export function commandAttributions(rollout: Rollout): Attributions {
  const { annotations = {} } = rollout.metadata;
  const current = Object.entries(attributionsOf(rollout)).filter(([key, each]) => each?.value === annotations[key]);
  return Object.fromEntries(current);
}
