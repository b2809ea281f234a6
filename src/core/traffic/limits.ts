import type { Match } from '../api/spec.js';
import type { HeaderModifier, Limit, Traffic } from './provider.js';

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
