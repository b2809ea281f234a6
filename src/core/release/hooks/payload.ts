import type { Hook } from '../../api/hooks.js';
import { running } from '../../api/release.js';
import { digest } from '../../objects/json.js';
import type { HookPayload } from '../external-calls.js';
import type { Facts } from '../facts.js';
import { revisionName } from '../names.js';

/** What a hook is called about. It is called once for each `id`, `step` and `round`. */
export interface Subject extends Pick<HookPayload, 'revision' | 'step' | 'outcome' | 'images'> {
  id: string;
  round?: number;
  /** Tells the step from another that an edit gives its number. */
  stepDigest?: string;
}

/** The release of that revision, as far as status still knows it. */
export function knownRelease({ workload, stored }: Facts, revision: string): { revision: string; images?: string[] } {
  const known = [running(stored.release), ...stored.records.history];
  return known.find((each) => each && workload.publicRevision(each) === revision) ?? { revision };
}

export function subjectName(facts: Facts, { revision }: HookPayload): string {
  return revision ? revisionName(knownRelease(facts, revision)) : facts.resource;
}

/** Format 1 had no digest of the step in it, and a call that began then keeps its key. */
function keyOf({ rollout, stored }: Facts, { name, when }: Hook, { id, step, round, stepDigest }: Subject): string {
  const parts = [rollout.metadata.namespace ?? '', id, name, when, step];
  const plain = digest(parts, 32);
  const more = round ?? stepDigest;
  return more === undefined || stored.records.hooks.get(name)?.key === plain ? plain : digest([...parts, more], 32);
}

export function payloadFor(facts: Facts, hook: Hook, subject: Subject): HookPayload {
  const { rollout, workload, routing } = facts;
  const { namespace = '' } = rollout.metadata;
  const { name, when, metadata } = hook;
  const { revision, images, step, outcome } = subject;
  const { stable, canary } = routing?.splits[0]?.sides ?? {};
  return {
    version: 1,
    hook: name,
    when,
    namespace,
    rollout: rollout.metadata.name,
    workload: workload.resource,
    revision,
    images,
    step,
    outcome,
    stableService: stable,
    canaryService: canary === stable ? undefined : canary,
    metadata,
    idempotencyKey: keyOf(facts, hook, subject),
  };
}
