import type { Match } from '../api/spec.js';
import { fault, type Wait } from '../effects/outcome.js';
import type { HeaderModifier, Limit, Traffic } from './provider.js';

/** A decision tries every step on the whole route, and no other Rollout is served meanwhile. */
const MAX_PLANNED_BYTES = 2 * 1024 * 1024;

/** Why `content` is too large to be copied once for each of `count` steps or matches, if it is. */
export function tooLargeToPlan(resource: string, content: unknown, count: number, unit: string): Wait | undefined {
  const bytes = count > 0 ? JSON.stringify(content).length : 0;
  if (bytes * count <= MAX_PLANNED_BYTES) return undefined;
  const message = `${resource} has ${bytes} bytes to copy for each of ${count} ${unit}, and the limit is ${MAX_PLANNED_BYTES} in all`;
  return fault('RouteTooLarge', resource, message);
}

/** Steps often repeat their traffic while they add pods. */
export function distinct(traffic: Traffic[]): Traffic[] {
  return [...new Map(traffic.map((each) => [JSON.stringify(each), each])).values()];
}

/** What a provider can express, besides a weight. */
export interface Abilities {
  matches?: (keyof Match)[];
  modifies?: (keyof HeaderModifier)[];
}

function isSet(value: unknown): boolean {
  return Array.isArray(value) ? value.length > 0 : value !== undefined;
}

function unsupportedKey(value: object | undefined, supported: string[]): string | undefined {
  return Object.entries(value ?? {}).find(([key, member]) => isSet(member) && !supported.includes(key))?.[0];
}

export function limitedTo({ matches = [], modifies = [] }: Abilities): (traffic: Traffic) => Limit | undefined {
  return (traffic) => {
    for (const [index, match] of (traffic.matches ?? []).entries()) {
      const key = unsupportedKey(match, matches);
      const cause = matches.length > 0 ? `matches only by ${matches.join(' and ')}` : 'splits only by weight';
      if (key) return [`matches[${index}].${key}`, cause];
    }
    const key = unsupportedKey(traffic.requestHeaderModifier, modifies);
    return key ? [`requestHeaderModifier.${key}`, `cannot ${key} a header for the canary alone`] : undefined;
  };
}
