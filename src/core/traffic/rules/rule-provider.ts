import { fault, type Wait } from '../../effects/outcome.js';
import type { Evidence, GatedStep } from '../../grace/gated-step.js';
import { nonEmpty, sameJson } from '../../objects/json.js';
import { readPath } from '../../objects/paths.js';
import type { ReversiblePatch } from '../../undo/reversible-patch.js';
import type { Details, Field, WeightChange } from '../../undo/undo-record.js';
import { expressible, type Traffic } from '../capabilities.js';
import { distinct, tooLargeToPlan } from '../limits.js';
import { RESTORE, ROUTE, type Provider, type ProviderInput, type ProviderKind, type Targets } from '../provider.js';
import { recordRemoved, routingPatch } from '../routing-patch.js';
import { isSplit, ownAffinityWarning, stickinessOf, TRIAL_ID, type Stickiness } from '../sticky.js';
import { recordedRules, ruleDigest, unrecordedRules } from './added-rules.js';
import { withEmptiesOf, withEmptyFields, withoutAdditions } from './additions.js';
import type { Dialect, Weighted } from './dialect.js';
import { targetsOf } from './targets.js';
import { RuleWeights } from './weights.js';

/** About as many as the annotation with our record has room for. */
const MAX_BACKENDS = 2500;

/** The rules in one field. */
interface RuleList<Rule, Backend extends Weighted> {
  path: string[];
  live: Rule[];
  /** Without our changes. */
  authored: Rule[];
  /** For each rule through which we send requests to the canary, the percentage by weight. A match or a mirror has none. */
  canaryShares: number[];
  weights: RuleWeights<Rule, Backend>;
}

interface Plan<Rule> {
  lists: Rule[][];
  details: Details;
}

/** A route of weighted rules, edited in place. What is ours in it is known by our record. */
class RuleProvider<Rule, Backend extends Weighted> implements Provider {
  readonly changed: boolean;
  readonly feedsCanary: boolean;
  readonly canaryWeight: number;
  readonly patch: ReversiblePatch;
  readonly targets: Targets | undefined;
  private readonly lists: RuleList<Rule, Backend>[];
  private readonly recordRemoved: boolean;
  /** Whether what is ours must be told by its shape. */
  private readonly recordLost: boolean;

  constructor(
    private readonly dialect: Dialect<Rule, Backend>,
    private readonly input: ProviderInput,
  ) {
    const paths = dialect.paths(input.object);
    this.patch = routingPatch(input, input.type, input.object, paths);
    this.recordRemoved = recordRemoved(this.patch, input.rollout, input.resource);
    this.recordLost = input.canaryExists && (this.patch.recordLost || (this.recordRemoved && this.patch.hasTrace));
    // In the record, the id of a rule that is not in the main list begins with the name of its field.
    const prefixes = paths.map((path, index) =>
      index === 0 && !dialect.codec ? '' : `${dialect.codec?.field ?? path.at(-1) ?? ''}/`,
    );
    const prefixOf = (id: string): string | undefined => prefixes.findLast((prefix) => id.startsWith(prefix));
    this.lists = paths.map((path, index) => {
      const prefix = prefixes[index] ?? '';
      // A field that the user has renamed, such as an ALB action, still has our weights.
      const changes = this.patch.details?.splits?.filter(({ rule }) => (prefixOf(rule) ?? prefix) === prefix);
      return this.read(path, prefix, changes ?? []);
    });
    const shares = this.lists.flatMap(({ canaryShares }) => canaryShares);
    this.changed = this.patch.recorded;
    this.canaryWeight = Math.max(0, ...shares);
    const registration = dialect.registration?.(input);
    this.feedsCanary = registration ? this.canaryWeight > 0 : shares.length > 0;
    this.targets = registration && targetsOf(input, registration, shares.length > 0, () => this.route({ weight: 0 }));
  }

  problem(traffic: Traffic[]): Wait | undefined {
    const { resource, sides } = this.input;
    const feeding = this.feedingRules();
    if (feeding.length === 0) {
      return fault('RouteUnused', resource, `${resource} has no rule that sends requests to Service/${sides.stable}`);
    }
    const steps = this.trials(traffic.map((each) => expressible(this.dialect.capabilities, each)));
    return (
      this.unfit(this.dialect.unfit?.(feeding, this.input) ?? this.stickyProblem()) ??
      this.tooLarge(feeding, steps) ??
      steps.map((each) => this.planProblem(this.plan(each), each)).find(Boolean)
    );
  }

  warnings(): string[] {
    const setting = this.usersStickiness;
    return setting ? [ownAffinityWarning(this.input.resource, setting)] : [];
  }

  /** What is wrong with a weight is wrong with any, so the highest is tried with header changes and without. */
  private trials(traffic: Traffic[]): Traffic[] {
    const weight = Math.max(1, ...traffic.filter(isSplit).map((each) => each.weight ?? 0));
    const stickyId = traffic.some(isSplit) ? TRIAL_ID : undefined;
    const { mirror } = this.patch.details ?? {};
    const trials = traffic.map((each) =>
      (each.matches ?? each.mirror)
        ? each
        : { weight, stickyId, requestHeaderModifier: each.requestHeaderModifier && {} },
    );
    return distinct(mirror ? [...trials, { weight: 0, mirror }] : trials);
  }

  private get stickyLists(): RuleList<Rule, Backend>[] {
    const { sticky } = this.dialect;
    return sticky && this.input.routing.sticky ? this.lists.slice(0, sticky.everyField ? undefined : 1) : [];
  }

  private get usersStickiness(): string | undefined {
    const feeding = this.feedingRules(this.stickyLists);
    return feeding.length > 0 ? this.dialect.sticky?.usersOwn?.(feeding) : undefined;
  }

  private stickyProblem(): string | undefined {
    const { dialect, stickyLists, input } = this;
    if (stickyLists.length === 0 || this.usersStickiness) return undefined;
    const feeding = this.feedingRules(stickyLists);
    const service = `Service/${input.sides.stable}`;
    if (feeding.length === 0) return `has no HTTP rule that leads to ${service}, which sticky needs`;
    if (
      feeding.flatMap((rule) => dialect.backends(rule)).some((each) => dialect.sideOf(each, input.sides) !== 'stable')
    )
      return `has a rule that ${service} shares with another backend, so no cookie would keep a browser on the canary. Remove that backend, or sticky`;
    return dialect.sticky?.unfit?.(
      feeding,
      stickyLists.flatMap(({ authored }) => authored),
    );
  }

  private mirrorProblem(percent: number): Wait | undefined {
    const { dialect, input } = this;
    const feeding = this.feedingRules(this.lists.slice(0, 1));
    const service = `Service/${input.sides.stable}`;
    if (feeding.length === 0) return this.unfit(`has no HTTP rule that leads to ${service}, which a mirror needs`);
    if (feeding.some((rule) => dialect.backends(rule).length > 1))
      return this.unfit(
        `has a rule that ${service} shares with another backend, whose requests a mirror would copy too. Use traffic or matches in that step`,
      );
    if (feeding.some((rule) => !sameJson(dialect.mirror?.without(rule, input.sides), rule)))
      return this.unfit('has its own mirror to the canary. Remove that, or the step that mirrors');
    return this.unfit(dialect.mirror?.unfit?.(feeding)) ?? dialect.mirror?.unsupported?.(feeding, percent, input);
  }

  private feedingRules(lists = this.lists): Rule[] {
    return lists.flatMap(({ authored, weights }) => authored.filter((rule) => weights.feedsStable(rule)));
  }

  private unfit(cause: string | undefined): Wait | undefined {
    const { resource } = this.input;
    return cause === undefined ? undefined : fault('RouteUnfit', resource, `${resource} ${cause}`);
  }

  private tooLarge(feeding: Rule[], steps: Traffic[]): Wait | undefined {
    const { resource, sides } = this.input;
    const backends = feeding.flatMap((rule) => this.dialect.backends(rule)).length;
    const matches = steps.flatMap((each) => each.matches ?? []).length;
    const cookies = this.stickyLists.length > 0 ? (this.dialect.sticky?.copies ?? 0) : 0;
    if (backends <= MAX_BACKENDS) return tooLargeToPlan(resource, feeding, matches + cookies, 'matches');
    const message = `the rules of ${resource} that lead to Service/${sides.stable} have ${backends} backends, and the limit is ${MAX_BACKENDS}`;
    return fault('RouteTooLarge', resource, message);
  }

  route(asked: Traffic): GatedStep[] {
    const traffic = expressible(this.dialect.capabilities, asked);
    const plan = this.plan(traffic);
    const { subset, canary } = this.input.sides;
    const texts = this.authoredFields().flatMap(({ value }) => (typeof value === 'string' ? [value] : []));
    const usersOwn = this.lists.flatMap(({ authored, weights }) =>
      authored.filter((rule) => weights.has(rule, 'canary') && !weights.feedsStable(rule)).map(ruleDigest),
    );
    const subsets = subset === undefined ? undefined : [subset];
    const details = { canary, usersOwn: nonEmpty(usersOwn), texts: nonEmpty(texts), subsets, ...plan.details };
    const needs = this.planProblem(plan, traffic) ?? this.patch.set(this.fields(plan.lists), details);
    const { otherManager, ...step } = this.step(true);
    // The fields are always someone else's, so a write for new traffic must not pass for a repair.
    const drifted =
      this.lists.every(({ canaryShares }) => canaryShares.length === 0) || sameJson(this.patch.details, details);
    return [{ ...step, ...ROUTE, needs, otherManager: drifted ? otherManager : undefined }];
  }

  /** A rejection does not stop this step: the route is the user's own again, and no write of ours could mend it. */
  restore(): GatedStep[] {
    return [{ ...this.step(false), ...RESTORE, needs: this.patch.undo(this.authoredFields()) }];
  }

  private authoredFields(): Field[] {
    return this.fields(this.lists.map(({ authored }) => authored));
  }

  private read(path: string[], prefix: string, changes: WeightChange[]): RuleList<Rule, Backend> {
    const { dialect, recordLost } = this;
    const { object, sides, rollout } = this.input;
    const details = this.patch.details ?? {};
    const { canary, subsets, splits, added, usersOwn = [] } = details;
    const value = readPath(object, path);
    const live = dialect.codec?.read(value) ?? (Array.isArray(value) ? (value as Rule[]) : []);
    // The canary may have had another name when the record was written.
    const recordedSides = canary ? { ...sides, canary, subset: subsets?.[0] } : sides;
    const asRecorded = new RuleWeights(dialect, recordedSides, prefix);
    const known = recordLost || this.recordRemoved ? undefined : details;
    const bare = withoutAdditions(dialect, live, { ...this.input, sides: recordedSides }, known);
    const candidates = bare.rules
      .filter((rule) => dialect.addMatches && asRecorded.leadsOnlyToCanary(rule))
      .map((rule) => ({ id: asRecorded.idOf(rule), rule }));
    const unlisted = recordLost || (canary !== undefined && !splits && !added);
    const ours = unlisted ? unrecordedRules(candidates, rollout) : recordedRules(candidates, details, rollout);
    const ourRules = new Set(ours.map(({ rule }) => rule));
    const theirs = bare.rules.filter((rule) => !ourRules.has(rule));
    const unknown = theirs.filter((rule) => usersOwn.length === 0 || !usersOwn.includes(ruleDigest(rule)));
    const restored = asRecorded.restore(unknown, changes, recordLost);
    const withoutOurs = new Map(unknown.map((rule, index) => [rule, restored[index]?.rule]));
    const emptied = details.empties && !sameJson(bare.rules, live) ? details.empties : undefined;
    return {
      path,
      live,
      authored: theirs.map((rule) => withEmptiesOf(withoutOurs.get(rule) ?? rule, emptied)),
      canaryShares: [
        ...ours.map(() => 0),
        ...(bare.fedCanary ? [0] : []),
        ...restored.flatMap(({ percent }) => percent ?? []),
      ],
      weights: new RuleWeights(dialect, sides, prefix),
    };
  }

  /** A field whose rules stay as they are keeps its very value, which may be none. */
  private fields(lists: Rule[][]): Field[] {
    const { dialect, patch } = this;
    const typed = [patch.details, ...patch.others.map(({ details }) => details)].flatMap((each) => each?.texts ?? []);
    return this.lists.map(({ path, live }, index) => {
      const rules = lists[index] ?? live;
      if (sameJson(rules, live)) return { path, value: readPath(this.input.object, path) };
      const asTyped = typed.find((text) => sameJson(dialect.codec?.read(text), rules));
      return { path, value: asTyped ?? dialect.codec?.write(rules) ?? rules };
    });
  }

  private plan(traffic: Traffic): Plan<Rule> {
    const { weight = 0, matches, mirror, requestHeaderModifier: modifier } = traffic;
    const { dialect } = this;
    const asCanary = (backend: Backend): Backend => {
      const renamed = dialect.onSide(backend, this.input.sides, 'canary');
      return (modifier && dialect.modifyHeaders?.(renamed, modifier)) ?? renamed;
    };
    if (matches) return this.planMatches(matches, asCanary);
    if (mirror) return this.planMirror(mirror, asCanary);
    const stickiness = stickinessOf(this.input.routing, traffic);
    return stickiness && !this.usersStickiness
      ? this.planSticky(stickiness, weight, asCanary)
      : this.planWeight(weight, asCanary);
  }

  private planMirror(percent: number, asCanary: (backend: Backend) => Backend): Plan<Rule> {
    const { dialect } = this;
    const feeding = new Set(this.feedingRules(this.lists.slice(0, 1)));
    const mirrored = (rule: Rule): Rule => {
      const [stable] = feeding.has(rule) ? dialect.backends(rule) : [];
      return (stable && dialect.mirror?.add(rule, asCanary(stable), percent)) ?? rule;
    };
    const details = { splits: [], mirror: percent, empties: withEmptyFields([...feeding]) };
    return { lists: this.lists.map(({ authored }) => authored.map(mirrored)), details };
  }

  private planSticky(stickiness: Stickiness, weight: number, asCanary: (backend: Backend) => Backend): Plan<Rule> {
    const { dialect, input, stickyLists } = this;
    const plain = this.planWeight(weight, asCanary);
    const lists = plain.lists.map((rules, index) => {
      const list = stickyLists[index];
      if (!list || !dialect.sticky) return rules;
      const withWeight = (rule: Rule, percent: number): Rule => {
        if (percent === 100) return dialect.withBackends(rule, dialect.backends(rule).map(asCanary));
        return percent === 0 ? rule : list.weights.shift(rule, percent, asCanary, []).rule;
      };
      const feeds = (rule: Rule): boolean => list.weights.feedsStable(rule);
      return dialect.sticky.add(list.authored, { stickiness, weight, input, feeds, withWeight });
    });
    const { id, maxAgeSeconds } = stickiness;
    const empties = withEmptyFields(this.feedingRules(stickyLists));
    return { lists, details: { ...plain.details, sticky: { id, maxAgeSeconds }, empties } };
  }

  private planMatches(matches: NonNullable<Traffic['matches']>, asCanary: (backend: Backend) => Backend): Plan<Rule> {
    const { dialect } = this;
    const [first, ...rest] = this.lists;
    if (!first) return { lists: [], details: { added: [] } };
    const { authored, weights } = first;
    const onCanary = (backend: Backend): Backend =>
      dialect.sideOf(backend, this.input.sides) === 'stable' ? asCanary(backend) : backend;
    const canaryOf = (rule: Rule): Rule | undefined =>
      weights.feedsStable(rule) ? dialect.withBackends(rule, dialect.backends(rule).map(onCanary)) : undefined;
    const rules = dialect.addMatches?.(authored, canaryOf, matches) ?? authored;
    const theirs = new Set(authored);
    const added = rules
      .filter((rule) => !theirs.has(rule))
      .map((rule) => ({ rule: weights.idOf(rule), digest: ruleDigest(rule) }));
    return { lists: [rules, ...rest.map((list) => list.authored)], details: { added } };
  }

  private planWeight(percent: number, asCanary: (backend: Backend) => Backend): Plan<Rule> {
    const byOthers = this.patch.others.flatMap(({ details }) => details.splits ?? []);
    const planned = this.lists.map(({ authored, weights }) =>
      authored.map((rule) =>
        weights.feedsStable(rule) ? weights.shift(rule, percent, asCanary, byOthers) : { rule, change: undefined },
      ),
    );
    const splits = planned.flat().flatMap(({ change }) => change ?? []);
    return { lists: planned.map((list) => list.map(({ rule }) => rule)), details: { splits } };
  }

  private planProblem(
    { lists, details }: Plan<Rule>,
    { matches, mirror, requestHeaderModifier }: Traffic,
  ): Wait | undefined {
    const { resource, sides } = this.input;
    const ofAddition = mirror ? this.mirrorProblem(mirror) : this.unfit(details.sticky && this.stickyProblem());
    if (ofAddition) return ofAddition;
    const causes = matches?.flatMap((match) =>
      this.feedingRules().flatMap((rule) => this.dialect.unfitFor?.(rule, match) ?? []),
    );
    if (causes?.[0]) return this.unfit(causes[0]);
    const exceeded = this.dialect.exceeded?.(lists.flat());
    if (exceeded) return fault('RouteTooLarge', resource, `a step would give ${resource} ${exceeded}`);
    if (matches && !details.added?.length) {
      const message = `a step's matches fit no request that ${resource} sends to Service/${sides.stable}`;
      return fault('MatchesUnreachable', resource, message);
    }
    const shared = this.lists.some(({ authored, weights }) =>
      authored.some((rule) => weights.feedsStable(rule) && weights.has(rule, 'canary')),
    );
    if (matches || !requestHeaderModifier || !shared) return undefined;
    return this.unfit(`has its own canary backend beside Service/${sides.stable}, whose headers a step may not change`);
  }

  private step(mustAccept: boolean): Omit<GatedStep, 'name' | 'action' | 'needs'> {
    const { resource, period, object } = this.input;
    const { generation = 0 } = object.metadata;
    // A route that was deleted and made again counts its generations from 1.
    const evidence = (written: number): Evidence =>
      this.dialect.evidence(object, Math.min(written, generation), mustAccept);
    return { resource, period, otherManager: this.patch.otherManager(), lostRecord: this.loss, generation, evidence };
  }

  private get loss(): string | undefined {
    const leadsToCanary =
      this.feedsCanary || this.lists.some(({ live, weights }) => live.some((rule) => weights.has(rule, 'canary')));
    if (this.recordLost && (leadsToCanary || this.patch.recorded))
      return "the weights that you wrote cannot be restored, so the canary's will be added to the stable side's. Apply the route again after the release";
    return this.recordRemoved && leadsToCanary
      ? 'its rules were edited too, so what leads to the canary counts as yours and will not be removed. Apply the route again'
      : undefined;
  }
}

export function ruleProvider<Rule, Backend extends Weighted>(dialect: Dialect<Rule, Backend>): ProviderKind {
  const capabilities = { ...dialect.capabilities, sticks: Boolean(dialect.sticky), mirrors: Boolean(dialect.mirror) };
  return { title: dialect.title, capabilities, open: (input) => new RuleProvider({ ...dialect, capabilities }, input) };
}
