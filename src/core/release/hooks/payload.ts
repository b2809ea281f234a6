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
}

/** The release of that revision, as far as status still knows it. */
export function knownRelease({ workload, stored }: Facts, revision: string): { revision: string; images?: string[] } {
  const known = [running(stored.release), ...stored.records.history];
  return known.find((each) => each && workload.publicRevision(each) === revision) ?? { revision };
}

export function subjectName(facts: Facts, { revision }: HookPayload): string {
  return revision ? revisionName(knownRelease(facts, revision)) : facts.resource;
}

export function payloadFor({ rollout, workload, routing }: Facts, hook: Hook, subject: Subject): HookPayload {
  const { namespace = '' } = rollout.metadata;
  const { name, when, metadata } = hook;
  const { id, round, ...about } = subject;
  const { stable, canary } = routing?.splits[0]?.sides ?? {};
  return {
    version: 1,
    hook: name,
    when,
    namespace,
    rollout: rollout.metadata.name,
    workload: workload.resource,
    ...about,
    stableService: stable,
    canaryService: canary === stable ? undefined : canary,
    metadata,
    idempotencyKey: digest([namespace, id, name, when, about.step, ...(round ? [round] : [])], 32),
  };
}
