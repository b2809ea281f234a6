import { UNDO_PREFIX } from '../api/keys.js';
import type { Rollout } from '../api/rollout.js';
import type { RoutingSpec } from '../api/spec.js';
import { digest } from '../objects/json.js';
import { memoized } from '../objects/memo.js';
import { fitName, type KubeObject, type ResourceType } from '../objects/object.js';
import { undoRecords } from '../undo/annotations.js';
import { ReversiblePatch } from '../undo/reversible-patch.js';

export interface PatchOwner {
  rollout: Rollout;
  routing: RoutingSpec;
  /** Tells apart several changes that one Rollout makes to one object. */
  slot?: string;
}

const serviceDigest = memoized(({ service }: RoutingSpec) => digest(service, 5));

/** A Rollout's change to `paths` of a Service or route. */
export function routingPatch(
  { rollout, routing, slot = '' }: PatchOwner,
  type: ResourceType,
  object: KubeObject,
  paths: string[][],
): ReversiblePatch {
  const { name } = rollout.metadata;
  const { service, canaryService, gracePeriodSeconds, ingress } = routing;
  const records = undoRecords(object);
  const keyWith = (suffix: string): string => UNDO_PREFIX + fitName(name, suffix && `_${suffix}`);
  // One route may lead to two of the Rollout's Services, and then needs a second record.
  const [first, second] = [keyWith(slot), keyWith(slot + serviceDigest(routing))];
  const taken = (records.get(first)?.routing?.service ?? service) !== service;
  const key = taken || records.has(second) ? second : first;
  const scope = { key, rollout: name, routing: { service, canaryService, gracePeriodSeconds, ingress }, paths };
  return new ReversiblePatch(type, object, scope);
}

/** The actions after which a route has a change of ours. */
const IN_PLACE = ['register', 'route', 'switch', 'withdraw'];

/** Whether the route has no record although status says that our change was in place. */
export function recordRemoved(patch: ReversiblePatch, rollout: Rollout, resource: string): boolean {
  const entry = rollout.status?.graceExpectations?.find((each) => each.resource === resource);
  return !patch.recorded && entry?.completed === true && IN_PLACE.includes(entry.action);
}
