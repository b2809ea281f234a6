import type { ReleaseIdentity } from '../api/release.js';
import { routingsOf, type Rollout } from '../api/rollout.js';
import type { RoutingSpec } from '../api/spec.js';
import { digest } from '../objects/json.js';
import type { Traffic } from './capabilities.js';

/** How a route is to keep each browser on its side. */
export interface Stickiness extends NonNullable<RoutingSpec['sticky']> {
  id: string;
}

/** Stands for a release's id while its steps are tried out. */
export const TRIAL_ID = 'sluice-0-000000';

/** What a release's cookies say. A retry has another, or its first step would have the browsers of the last. */
export function stickyIdOf(rollout: Rollout, { revision, id }: ReleaseIdentity): string | undefined {
  return routingsOf(rollout).some(({ sticky }) => sticky) ? `sluice-${revision}-${digest(id, 6)}` : undefined;
}

/** Whatever holds such an id is ours, so it can be undone with no record. */
export function hasStickyId(text: unknown): boolean {
  return typeof text === 'string' && /sluice-[0-9a-z]{1,64}-[0-9a-f]{6}/.test(text);
}

/** At 0% and at 100% no side is drawn, and a cookie would only keep browsers on the side that is to have none. */
export function isSplit({ weight = 0 }: Traffic): boolean {
  return weight > 0 && weight < 100;
}

export function stickinessOf({ sticky }: RoutingSpec, traffic: Traffic): Stickiness | undefined {
  return sticky && traffic.stickyId !== undefined && isSplit(traffic) ? { ...sticky, id: traffic.stickyId } : undefined;
}

/** For a proxy that chooses the value of its cookie itself. */
export function cookieNameWithId({ cookie, id }: Stickiness): string {
  return `${cookie}-${id}`;
}

export function ownAffinityWarning(resource: string, setting: string): string {
  return `${resource} has its own ${setting}, which is used in place of sticky. That cookie names no revision, so a browser keeps the side that it had before the release, or in an earlier one`;
}
