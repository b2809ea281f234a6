import type { Match } from '../../../../core/api/spec.js';
import { writePath } from '../../../../core/objects/paths.js';
import type { Conversion } from '../../conversion.js';
import type { Field } from '../../field.js';
import { recordsAt, type Json } from '../../objects.js';
import type { Route } from '../../routes.js';
import type { Roles } from '../roles.js';

export const ONLY_STABLE = 'Its rules must lead to the stable Service alone';

export interface RouterInput {
  conversion: Conversion;
  service: string | undefined;
  canaryService: string | undefined;
  roles: Roles;
  /** The names of the rules that Argo adds for headers and mirrors. */
  managedRoutes: string[];
}

export interface Routes {
  routes: Route[];
  /** Sent to the canary at every step. */
  matches?: { field: Field; match: Match }[];
  bySubset?: boolean;
}

/** Reads one entry of `trafficRouting`, and takes Argo's canary out of the routes that it names. */
export type Router = (input: RouterInput, field: Field) => Routes;

/** For the many fields that come as one value or as a list, such as `ingress` and `ingresses`. */
export function oneOrMany(field: Field, one: string, many: string): Field[] {
  return [...(field.get(one).isSet ? [field.get(one)] : []), ...field.get(many).items()];
}

export type SideOf = (backend: Json) => 'stable' | 'canary' | undefined;

export function sideByName({ service, canaryService }: RouterInput, name: unknown): ReturnType<SideOf> {
  if (name === undefined) return undefined;
  return name === service ? 'stable' : name === canaryService ? 'canary' : undefined;
}

/** Gives the canary's weight back to the stable backend. A rule that leads only to the canary is the user's, and stays. */
export function keepStable(rule: Json, path: string, sideOf: SideOf): void {
  const backends = recordsAt(rule, path);
  const [stable, canary] = (['stable', 'canary'] as const).map((side) =>
    backends.find((each) => sideOf(each) === side),
  );
  if (!stable || !canary) return;
  if (typeof stable.weight === 'number' && typeof canary.weight === 'number') stable.weight += canary.weight;
  writePath(
    rule,
    path,
    backends.filter((each) => each !== canary),
  );
}

/** Argo splits only the rules that it is told of, by their name or their port. */
export function warnOfOtherRules(conversion: Conversion, field: Field, count: number): void {
  if (count > 0)
    conversion.warn(
      field,
      `Sluice splits every rule that leads to the stable Service, and Argo left ${count} of them alone`,
    );
}
