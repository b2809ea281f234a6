import { DateTime } from 'luxon';
import * as z from 'zod';
import { parseJson } from '../objects/json.js';
import { PODS, type Pod } from '../objects/kinds.js';
import { addMetadata } from '../objects/metadata.js';
import { isReady } from '../objects/pods.js';
import type { Patch, Write } from '../objects/write.js';
import { EVICTION_ANSWER, EVICTION_REQUESTED } from './keys.js';

// Any replica's webhook may get an eviction, and several come at once. So it only notes a request on the pod, and the
// leader answers those one at a time. A drain that is called off says nothing, so a request lapses.

export const EVICTION_LIFETIME_MS = 180_000;

/** The webhook stops acting on an answer well before the leader forgets it, since their clocks may differ. */
const RENEW_AFTER_MS = 120_000;

/** Longer than a change of leader. With no leader, a drain goes on as it would without Sluice. */
const UNANSWERED_MS = 30_000;

const answerSchema = z.object({ request: z.string(), refusal: z.string().optional() });

export type EvictionAnswer = z.output<typeof answerSchema>;

export interface EvictionRequest {
  /** When it was made. */
  request: string;
  ageMs: number;
  answer: EvictionAnswer | undefined;
}

/** The request to evict this pod, unless it has lapsed or the pod serves nothing. */
export function evictionOf(pod: Pod, now: DateTime): EvictionRequest | undefined {
  const { [EVICTION_REQUESTED]: request, [EVICTION_ANSWER]: text } = pod.metadata.annotations ?? {};
  if (request === undefined || !isReady(pod)) return undefined;
  const ageMs = now.toMillis() - Date.parse(request);
  const answer = answerSchema.safeParse(parseJson(text)).data;
  const current = Math.abs(ageMs) < EVICTION_LIFETIME_MS;
  return current ? { request, ageMs, answer: answer?.request === request ? answer : undefined } : undefined;
}

export function mayBeEvicted(pod: Pod, now: DateTime): boolean {
  const answer = evictionOf(pod, now)?.answer;
  return answer !== undefined && answer.refusal === undefined;
}

export function evictionRequest({ metadata: { uid } }: Pod, now: DateTime): Patch {
  const annotations = { [EVICTION_REQUESTED]: now.toJSDate().toISOString() };
  return { type: 'merge', body: { metadata: { uid, annotations } } };
}

export function answerEviction(pod: Pod, answer: EvictionAnswer): Write {
  return addMetadata(PODS, pod, { annotations: { [EVICTION_ANSWER]: JSON.stringify(answer) } });
}

export type EvictionVerdict = { kind: 'allowed' | 'unrequested' | 'unanswered' } | { kind: 'refused'; refusal: string };

/** What the webhook makes of a pod of a running release. */
export function evictionVerdict(pod: Pod, now: DateTime): EvictionVerdict {
  if (!isReady(pod)) return { kind: 'allowed' };
  const { ageMs = Infinity, answer } = evictionOf(pod, now) ?? {};
  if (ageMs > RENEW_AFTER_MS) return { kind: 'unrequested' };
  if (!answer) return { kind: ageMs > UNANSWERED_MS ? 'allowed' : 'unanswered' };
  return answer.refusal === undefined ? { kind: 'allowed' } : { kind: 'refused', refusal: answer.refusal };
}
