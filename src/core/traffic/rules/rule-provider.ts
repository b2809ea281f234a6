import { fault, type Wait } from '../../effects/outcome.js';
import type { GatedStep } from '../../grace/gated-step.js';
import { sameJson } from '../../objects/json.js';
import { readPath } from '../../objects/paths.js';
import { ReversiblePatch, type Field } from '../../undo/reversible-patch.js';
import type { Split } from '../../undo/undo-note.js';
import { RESTORE, ROUTE, type Provider, type ProviderInput, type Traffic } from '../provider.js';
import type { Dialect, Weighted } from './dialect.js';
import { Splitter } from './weights.js';

/** The rules in one field. */
interface RuleList<Rule, Backend extends Weighted> {
  path: string[];
  live: Rule[];
  /** Without our changes. */
  authored: Rule[];
  /** For the sides as the route names them now, and as it is to. */
  asLive: Splitter<Rule, Backend>;
  asWanted: Splitter<Rule, Backend>;
}

interface Plan<Rule> {
  lists: Rule[][];
  splits?: Split[];
}

/** A route of weighted rules, edited in place. What is ours in it is known by the canary's name. */
export class RuleProvider<Rule, Backend extends Weighted> implements Provider {
  private readonly patch: ReversiblePatch;
  private readonly lists: RuleList<Rule, Backend>[];

  constructor(
    private readonly dialect: Dialect<Rule, Backend>,
    private readonly input: ProviderInput,
  ) {
    this.patch = new ReversiblePatch(input, input.type, input.object);
    this.lists = dialect
      .paths(input.object)
      .map((path, index) => this.read(path, index === 0 && !dialect.codec ? '' : `${path.at(-1) ?? ''}/`));
  }

  get borrowed(): boolean {
    return this.patch.borrowed;
  }

  get feedsCanary(): boolean {
    return this.lists.some(({ live, asLive }) => live.some((rule) => asLive.has(rule, 'canary')));
  }

  get canaryWeight(): number {
    const shares = this.lists.flatMap(({ live, asLive }) =>
      live
        .map((rule) => asLive.revived(rule))
        .filter((rule) => asLive.has(rule, 'stable'))
        .map((rule) => {
          const canary = asLive.weight(rule, 'canary');
          return canary && Math.round((100 * canary) / (canary + asLive.weight(rule, 'stable')));
        }),
    );
    return Math.max(0, ...shares);
  }

  problem(traffic: Traffic[]): Wait | undefined {
    const { resource, sides } = this.input;
    if (!this.lists.some(({ authored, asWanted }) => authored.some((rule) => asWanted.weight(rule, 'stable') > 0))) {
      return fault('RouteUnused', resource, `${resource} has no rule that sends requests to Service/${sides.stable}`);
    }
    const unfit = this.dialect.unfit?.(
      this.lists.flatMap(({ authored }) => authored),
      sides,
    );
    if (unfit) return fault('RouteUnfit', resource, `${resource} ${unfit}`);
    return traffic.map((each) => this.planProblem(this.plan(each))).find(Boolean);
  }

  route(traffic: Traffic): GatedStep[] {
    const plan = this.plan(traffic);
    const { subset, canary } = this.input.sides;
    const texts = this.fields(this.lists.map(({ authored }) => authored))
      .map(({ value }) => value)
      .filter((value) => typeof value === 'string');
    const details = {
      canary,
      texts: texts.length > 0 ? texts : undefined,
      subsets: subset === undefined ? undefined : [subset],
      splits: plan.splits,
    };
    return [
      {
        ...this.step(true),
        ...ROUTE,
        needs: this.planProblem(plan) ?? this.patch.set(this.fields(plan.lists), details),
      },
    ];
  }

  /** A rejection does not stop this step: the route is the user's own again, and no write of ours could mend it. */
  restore(): GatedStep[] {
    const needs = this.patch.giveBack(this.fields(this.lists.map(({ authored }) => authored)));
    return [{ ...this.step(false), ...RESTORE, needs }];
  }

  private read(path: string[], prefix: string): RuleList<Rule, Backend> {
    const { dialect, input } = this;
    const { object, sides, exposed } = input;
    const { canary, subsets, splits } = this.patch.note ?? {};
    const named =
      canary === undefined ? (exposed ? sides : { canary: '', subset: undefined }) : { canary, subset: subsets?.[0] };
    const asLive = new Splitter(dialect, { ...sides, ...named }, prefix);
    const value = readPath(object, path);
    const live = dialect.codec?.read(value) ?? (Array.isArray(value) ? (value as Rule[]) : []);
    // While weights are in force we have added no rule, so one that also feeds another backend is the user's.
    const added = (rule: Rule): boolean =>
      asLive.has(rule, 'canary') && !asLive.has(rule, 'stable') && (!splits || dialect.backends(rule).length === 1);
    const own = live.map((rule) => asLive.revived(rule)).filter((rule) => !added(rule));
    return {
      path,
      live,
      authored: asLive.unsplit(own, splits ?? []),
      asLive,
      asWanted: new Splitter(dialect, sides, prefix),
    };
  }

  /** A field whose rules stay as they are keeps its very value, which may be none. */
  private fields(lists: Rule[][]): Field[] {
    const { codec } = this.dialect;
    const typed = [this.patch.note, ...this.patch.otherNotes].flatMap((note) => note?.texts ?? []);
    return this.lists.map(({ path, live }, index) => {
      const rules = lists[index] ?? live;
      if (sameJson(rules, live)) return { path, value: readPath(this.input.object, path) };
      return { path, value: typed.find((text) => sameJson(codec?.read(text), rules)) ?? codec?.write(rules) ?? rules };
    });
  }

  private plan({ weight = 0, matches, requestHeaderModifier: modifier }: Traffic): Plan<Rule> {
    const { dialect } = this;
    const { sides } = this.input;
    const asCanary = (backend: Backend): Backend => {
      const renamed = dialect.onSide(backend, sides, 'canary');
      return (modifier && dialect.modifyHeaders?.(renamed, modifier)) ?? renamed;
    };
    if (matches) {
      const lists = this.lists.map(({ authored, asWanted }, index) => {
        const canaryOf = (rule: Rule): Rule | undefined =>
          asWanted.weight(rule, 'stable') > 0
            ? dialect.withBackends(
                rule,
                dialect
                  .backends(rule)
                  .map((each) => (dialect.sideOf(each, sides) === 'stable' ? asCanary(each) : each)),
              )
            : undefined;
        return (index === 0 ? dialect.addMatches?.(authored, canaryOf, matches) : undefined) ?? authored;
      });
      return { lists };
    }
    const shared = this.patch.otherNotes.flatMap((note) => note.splits ?? []);
    const planned = this.lists.map(({ authored, asWanted }) =>
      authored.map((rule) =>
        asWanted.weight(rule, 'stable') > 0
          ? asWanted.split(rule, weight, asCanary, shared)
          : { rule, split: undefined },
      ),
    );
    return {
      lists: planned.map((list) => list.map(({ rule }) => rule)),
      splits: planned.flat().flatMap(({ split }) => split ?? []),
    };
  }

  private planProblem({ lists, splits }: Plan<Rule>): Wait | undefined {
    const { resource, sides } = this.input;
    const exceeded = this.dialect.exceeded?.(lists.flat());
    if (exceeded) return fault('RouteTooLarge', resource, `a step would give ${resource} ${exceeded}`);
    if (splits ?? this.lists.some(({ asWanted }, index) => lists[index]?.some((rule) => asWanted.has(rule, 'canary'))))
      return undefined;
    return fault(
      'MatchesUnreachable',
      resource,
      `a step's matches fit no request that ${resource} sends to Service/${sides.stable}`,
    );
  }

  private step(mustAccept: boolean): Omit<GatedStep, 'name' | 'action' | 'needs'> {
    const { resource, period, object } = this.input;
    const { generation = 0 } = object.metadata;
    return {
      resource,
      period,
      otherManager: this.patch.otherManager(this.lists.map(({ path }) => path)),
      generation,
      // A route that was deleted and made again counts its generations from 1.
      evidence: (written) => this.dialect.evidence(object, Math.min(written, generation), mustAccept),
    };
  }
}
