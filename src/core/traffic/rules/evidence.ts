import { fault, wait } from '../../effects/outcome.js';
import { HOLDS, type Evidence } from '../../grace/gated-step.js';
import { resourceId, type Condition, type KubeObject } from '../../objects/object.js';
import type { Dialect } from './dialect.js';

/** One controller's conditions on a route. */
export interface ReportedConditions {
  reporter: string;
  conditions: Condition[];
  /** The types that say it has seen the route. They must be True. */
  accepted: string[];
  /** The good status of further types. */
  good?: Record<string, string>;
}

/** Whether the reporter has seen the route at `generation` or later and, with `mustAccept`, found nothing wrong. */
export function conditionEvidence(
  route: KubeObject,
  { reporter, conditions, accepted: types, good = {} }: ReportedConditions,
  generation: number,
  mustAccept: boolean,
): Evidence {
  const resource = resourceId(route, route.metadata.name);
  const current = conditions.filter(({ observedGeneration = generation }) => observedGeneration >= generation);
  const accepted = conditions.filter(({ type }) => types.includes(type));
  if (accepted.some((condition) => !current.includes(condition) || condition.status === 'Unknown')) {
    return wait('RouteStatus', resource, `${reporter} to see generation ${generation} of ${resource}`);
  }
  const wanted = new Map([...Object.entries(good), ...types.map((type) => [type, 'True'] as const)]);
  const bad = mustAccept ? current.find(({ type, status }) => status !== (wanted.get(type) ?? status)) : undefined;
  if (bad) {
    const detail = [bad.reason, bad.message].filter(Boolean).join(': ');
    const message = `${reporter} rejects ${resource} with ${bad.type}=${bad.status} (${detail})`;
    return fault('RouteRejected', resource, message);
  }
  if (accepted.length === 0) return noStatus(reporter);
  const dated = accepted.every(({ observedGeneration }) => observedGeneration !== undefined);
  return dated ? HOLDS : { kind: 'holds', caveat: `${reporter} reports no observedGeneration` };
}

export function noStatus(reporter: string): Evidence {
  return { kind: 'holds', caveat: `${reporter} reports no status` };
}

/** For a route with one controller, which writes `status.conditions`. */
export function byConditions(reporter: string, ...accepted: string[]): Dialect<unknown, object>['evidence'] {
  return (route: KubeObject & { status?: { conditions?: Condition[] } }, generation, mustAccept) => {
    const conditions = route.status?.conditions ?? [];
    return conditionEvidence(route, { reporter, accepted, conditions }, generation, mustAccept);
  };
}
