import type { Duration } from 'luxon';
import type { Match } from '../../api/spec.js';
import type { Wait } from '../../effects/outcome.js';
import type { Evidence } from '../../grace/gated-step.js';
import type { KubeObject } from '../../objects/object.js';
import type { HeaderModifier } from '../capabilities.js';
import type { ProviderInput, ProviderKind, SideNames } from '../provider.js';
import type { Stickiness } from '../sticky.js';

export type Side = 'stable' | 'canary';

export interface Weighted {
  weight?: number;
}

/** Adds a narrowed copy of each rule for which `canaryOf` gives one. The given rules must come back as the same objects. */
export type AddMatches<Rule> = (rules: Rule[], canaryOf: (rule: Rule) => Rule | undefined, matches: Match[]) => Rule[];

export interface StickySplit<Rule> {
  stickiness: Stickiness;
  weight: number;
  input: ProviderInput;
  /** Whether a rule leads to the stable side. */
  feeds: (rule: Rule) => boolean;
  /** Such a rule with this percentage for the canary. At 0 and at 100 it has one side only. */
  withWeight: (rule: Rule, percent: number) => Rule;
}

/** How one kind of route keeps each browser on its side. */
export interface Sticky<Rule> {
  /** The user's rules, split and sticky. */
  add: (rules: Rule[], split: StickySplit<Rule>) => Rule[];
  /** The rules without what `add` gave them, apart from weights. `maxAgeSeconds` is set if it may have run. */
  without: (rules: Rule[], sides: SideNames, maxAgeSeconds: number | undefined) => Rule[];
  /** The name of a setting by which the user has made these rules sticky already. It is left as it is. */
  usersOwn?: (feeding: Rule[]) => string | undefined;
  /** Why the rules that lead to the stable side cannot be made sticky, and the way out. */
  unfit?: (feeding: Rule[], all: Rule[]) => string | undefined;
  /** How many copies of each rule it adds at most. */
  copies?: number;
  /** Whether it applies to every field that holds rules, and not only to the first. */
  everyField?: boolean;
}

/** How one kind of route copies the requests of the rules in its first field. */
export interface Mirror<Rule, Backend> {
  add(rule: Rule, canary: Backend, percent: number): Rule;
  /** The rule with no mirror to the canary. */
  without(rule: Rule, sides: SideNames): Rule;
  /** Why these rules cannot have one, and the way out. */
  unfit?(feeding: Rule[]): string | undefined;
  /** Why the proxy is not known to mirror. */
  unsupported?(feeding: Rule[], percent: number, input: ProviderInput): Wait | undefined;
}

/** How one kind of route spells a list of rules, each with weighted backends. */
export interface Dialect<Rule, Backend extends Weighted> extends Pick<ProviderKind, 'title' | 'capabilities'> {
  /** The fields that hold rules. Matches go into the first. */
  paths(object: KubeObject): string[][];
  /** For a field that is not simply a list of rules. `field` is its name in records, if not its own. */
  codec?: { field?: string; read(value: unknown): Rule[]; write(rules: Rule[]): unknown };
  /** What a rule is known by when its backends change. */
  ruleId(rule: Rule): string;
  backends(rule: Rule): Backend[];
  withBackends(rule: Rule, backends: Backend[]): Rule;
  backendId(backend: Backend): string;
  sideOf(backend: Backend, sides: SideNames): Side | undefined;
  /** The same backend, pointed at the given side. */
  onSide(backend: Backend, sides: SideNames, side: Side): Backend;
  /** What a backend gets in effect, whether or not it states a weight. */
  weightOf(backend: Backend, all: Backend[]): number;
  maxWeight: number;
  /** Set where a backend with no endpoints does harm even at weight 0. */
  dropsZeroWeight?: boolean;
  modifyHeaders?(backend: Backend, modifier: HeaderModifier): Backend;
  addMatches?: AddMatches<Rule>;
  sticky?: Sticky<Rule>;
  mirror?: Mirror<Rule, Backend>;
  /** The limit of the provider's API that these rules break. */
  exceeded?(rules: Rule[]): string | undefined;
  /** Why these rules, the user's that lead to the stable side, cannot be split, and the way out. */
  unfit?(rules: Rule[], input: ProviderInput): string | undefined;
  /** Why a copy of such a rule cannot be narrowed to a match, and the way out. */
  unfitFor?(rule: Rule, match: Match): string | undefined;
  /** Where targets are registered: how long a pod with no readiness gate takes to get requests. */
  registration?(input: ProviderInput): Duration;
  /** Whether the provider has seen `generation` and, with `mustAccept`, found nothing wrong. */
  evidence(object: KubeObject, generation: number, mustAccept: boolean): Evidence;
}

export function sideNamed(name: string | undefined, sides: SideNames): Side | undefined {
  if (name === sides.stable) return 'stable';
  return name === sides.canary ? 'canary' : undefined;
}

/** For a proxy that does not choose a rule by its place in the list. */
export function copiesLast<Rule>(narrowed: (canary: Rule, matches: Match[]) => Rule[]): AddMatches<Rule> {
  return (rules, canaryOf, matches) => {
    const canaries = rules.flatMap((rule) => canaryOf(rule) ?? []);
    return [...rules, ...canaries.flatMap((canary) => narrowed(canary, matches))];
  };
}
