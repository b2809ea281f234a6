import { nonEmpty, sameJson } from '../../objects/json.js';
import type { WeightChange } from '../../undo/undo-record.js';
import type { SideNames } from '../provider.js';
import type { Dialect, Side, Weighted } from './dialect.js';

const FACTORS = [1, 2, 4, 5, 10, 20, 25, 50, 100];

/** By backend id. */
type Weights = Record<string, number>;

interface Entry<Backend> {
  id: string;
  side: Side | undefined;
  weight: number;
  backend: Backend;
}

/** A rule without our weights. */
export interface RestoredRule<Rule> {
  rule: Rule;
  /** The percentage of its stable side's requests that we had sent to the canary. Unset if we had sent none there. */
  percent?: number;
}

function weightsOf(entries: Entry<unknown>[]): Weights {
  return Object.fromEntries(entries.map(({ id, weight }) => [id, weight]));
}

function sum(weights: Weights): number {
  return Object.values(weights).reduce((total, weight) => total + weight, 0);
}

function weightOn(side: Side, entries: Entry<unknown>[]): number {
  return sum(weightsOf(entries.filter((entry) => entry.side === side)));
}

function proportional(a: Weights, b: Weights): boolean {
  const [sumOfA, sumOfB] = [sum(a), sum(b)];
  return (
    sumOfA > 0 &&
    sumOfB > 0 &&
    sameJson(Object.keys(a).sort(), Object.keys(b).sort()) &&
    Object.entries(a).every(([id, weight]) => weight * sumOfB === (b[id] ?? 0) * sumOfA)
  );
}

/** Whether the stable and canary backends have the weights that we wrote. */
function hasWeights(entries: Entry<unknown>[], { written }: WeightChange): boolean {
  return entries.every(({ id, side, weight }) => !side || written[id] === weight);
}

/** The weight that we added to a canary backend of the user's own. None, if they have set its weight since. */
function addedWeight(id: string, live: Weights, { authored, written }: WeightChange): number {
  const wrote = written[id] ?? 0;
  const added = wrote - ((authored[id] ?? 0) * sum(written)) / sum(authored);
  if (!(added > 0)) return 0;
  if (live[id] === wrote) return Math.round(added);
  // Another Rollout on the same rule may have scaled all of its weights.
  return (live[id] ?? 0) * sum(written) === wrote * sum(live) ? Math.round((added * sum(live)) / sum(written)) : 0;
}

/** Moves part of a rule's stable weight to the canary, and moves it back. */
export class RuleWeights<Rule, Backend extends Weighted> {
  constructor(
    private readonly dialect: Dialect<Rule, Backend>,
    private readonly sides: SideNames,
    /** Keeps apart the rules of an object's several fields. */
    private readonly prefix: string,
  ) {}

  idOf(rule: Rule): string {
    return this.prefix + this.dialect.ruleId(rule);
  }

  has(rule: Rule, side: Side): boolean {
    return this.dialect.backends(rule).some((backend) => this.dialect.sideOf(backend, this.sides) === side);
  }

  feedsStable(rule: Rule): boolean {
    return weightOn('stable', this.entriesOf(rule)) > 0;
  }

  leadsOnlyToCanary(rule: Rule): boolean {
    return this.has(rule, 'canary') && !this.has(rule, 'stable');
  }

  /** Gives the canary `percent` of the stable backends' share. Other backends keep theirs. */
  shift(
    rule: Rule,
    percent: number,
    asCanary: (backend: Backend) => Backend,
    byOthers: WeightChange[],
  ): { rule: Rule; change: WeightChange } {
    const entries = this.entriesOf(rule);
    const authored = weightsOf(entries);
    const twins = this.canaryTwins(entries);
    const givers = new Map(entries.map((entry) => [twins.get(entry.id), entry]));
    const factor = this.scaleFactor(entries, percent);
    const scaled = (weight: number): number => (entries.length === 1 ? 100 : weight * factor);
    const moved = (weight: number): number => Math.floor((scaled(weight) * percent) / 100);
    const written = this.entries(
      entries.flatMap(({ id, backend, side, weight }) => {
        // Not every proxy takes a backend twice, so a canary backend that the user wrote gets our share on top.
        const giver = givers.get(id);
        if (side !== 'stable') return [{ ...backend, weight: scaled(weight) + (giver ? moved(giver.weight) : 0) }];
        const stable = { ...backend, weight: scaled(weight) - moved(weight) };
        return (twins.get(id) ?? '') in authored ? [stable] : [stable, { ...asCanary(backend), weight: moved(weight) }];
      }),
    );
    const omitted = nonEmpty(entries.filter(({ backend }) => backend.weight === undefined).map(({ id }) => id));
    // If another Rollout has changed this rule, only its record knows what the user wrote.
    const ruleId = this.idOf(rule);
    const original = byOthers.find((change) => change.rule === ruleId) ?? { authored, omitted };
    const isKept = ({ id, side, weight }: Entry<Backend>): boolean =>
      weight > 0 || !side || !this.dialect.dropsZeroWeight || (side === 'canary' && id in authored);
    const kept = written.filter(isKept).map(({ backend }) => backend);
    const change = { ...original, rule: ruleId, written: weightsOf(written) };
    return { rule: this.dialect.withBackends(rule, kept), change };
  }

  /**
   * The rules without our weights. A rule that no change accounts for is the user's, whatever it leads to, unless
   * `recordLost` says that there are no changes to go by.
   */
  restore(rules: Rule[], changes: WeightChange[], recordLost: boolean): RestoredRule<Rule>[] {
    const unmatched = new Set(changes);
    const take = (fits: (change: WeightChange) => boolean): WeightChange | undefined => {
      for (const change of unmatched) if (fits(change) && unmatched.delete(change)) return change;
      return undefined;
    };
    const byId = rules.map((rule) => {
      const id = unmatched.size > 0 && this.idOf(rule);
      return take((change) => change.rule === id && this.mayBear(rule, change));
    });
    return rules.map((live, index) => {
      const mixed = this.has(live, 'canary') && this.has(live, 'stable');
      // The user may have changed what identifies a rule, or someone may have copied it with our weights.
      const entries = this.entriesOf(live);
      const change =
        byId[index] ?? (mixed ? (changes.find((each) => hasWeights(entries, each)) ?? take(() => true)) : undefined);
      const ours = change ?? (recordLost && (mixed || (this.dialect.dropsZeroWeight && this.has(live, 'canary'))));
      return ours ? this.restoreRule(this.withDroppedStable(live), change) : { rule: live };
    });
  }

  private entriesOf(rule: Rule): Entry<Backend>[] {
    return this.entries(this.dialect.backends(rule));
  }

  private entries(backends: Backend[]): Entry<Backend>[] {
    const { dialect, sides } = this;
    const seen = new Map<string, number>();
    return backends.map((backend) => {
      const name = dialect.backendId(backend);
      const earlier = seen.get(name) ?? 0;
      seen.set(name, earlier + 1);
      const id = earlier > 0 ? `${name}#${earlier}` : name;
      return { id, backend, side: dialect.sideOf(backend, sides), weight: dialect.weightOf(backend, backends) };
    });
  }

  /** For the id of each stable backend, the id of the same backend on the canary side. */
  private canaryTwins(entries: Entry<Backend>[]): Map<string, string | undefined> {
    const stable = entries.filter(({ side }) => side === 'stable');
    const twins = this.entries(stable.map(({ backend }) => this.dialect.onSide(backend, this.sides, 'canary')));
    return new Map(stable.map(({ id }, index) => [id, twins[index]?.id]));
  }

  /** The least factor for all weights that lets `percent` of the stable ones be a whole number, else the largest that fits. */
  private scaleFactor(entries: Entry<Backend>[], percent: number): number {
    const usersCanary = weightOn('canary', entries);
    const highest = Math.max(...entries.map(({ side, weight }) => weight + (side === 'stable' ? usersCanary : 0)));
    const fitting = FACTORS.filter((factor) => highest * factor <= this.dialect.maxWeight);
    const exact = (factor: number): boolean =>
      entries.every(({ side, weight }) => side !== 'stable' || (weight * factor * percent) % 100 === 0);
    return fitting.find(exact) ?? fitting.at(-1) ?? 1;
  }

  /** A rule with no stable backend bears our weights only if we dropped that backend, or the user took it out. */
  private mayBear(rule: Rule, change: WeightChange): boolean {
    if (!this.leadsOnlyToCanary(rule)) return this.has(rule, 'stable');
    const dropped = this.dialect.dropsZeroWeight === true && Object.values(change.written).includes(0);
    return dropped || hasWeights(this.entriesOf(rule), change);
  }

  /** The rule with the stable backends that `shift` dropped, at weight 0. */
  private withDroppedStable(rule: Rule): Rule {
    const { dialect, sides } = this;
    if (!dialect.dropsZeroWeight || this.has(rule, 'stable')) return rule;
    const backends = this.entriesOf(rule).flatMap(({ backend, side }) =>
      side === 'canary' ? [{ ...dialect.onSide(backend, sides, 'stable'), weight: 0 }, backend] : [backend],
    );
    return dialect.withBackends(rule, backends);
  }

  /** Returns our canary weight to each stable backend, and keeps what the user has changed since we wrote it. */
  private moveBack(entries: Entry<Backend>[], change: WeightChange | undefined): Backend[] {
    const { authored = {}, written = {} } = change ?? {};
    const live = weightsOf(entries);
    const twins = this.canaryTwins(entries);
    const kept = entries.filter(({ id, side }) => side !== 'canary' || id in authored);
    const source = kept.every(({ id, side }) => (side ? id in written : live[id] === written[id])) ? written : live;
    return kept.map(({ id, side, weight, backend }) => {
      const twin = side === 'canary' ? id : twins.get(id);
      if (twin === undefined) return backend;
      if (change && twin in authored) {
        const added = addedWeight(twin, live, change);
        return added === 0 ? backend : { ...backend, weight: side === 'canary' ? weight - added : weight + added };
      }
      const setByUser = live[id] !== written[id] && (live[twin] === undefined || live[twin] === written[twin]);
      const total = (source[id] ?? 0) + (source[twin] ?? 0);
      return setByUser ? backend : { ...backend, weight: Math.min(total, this.dialect.maxWeight) };
    });
  }

  private restoreRule(rule: Rule, change: WeightChange | undefined): RestoredRule<Rule> {
    const live = this.entriesOf(rule);
    const restored = this.entries(this.moveBack(live, change));
    const ourWeight = weightOn('canary', live) - weightOn('canary', restored);
    const hasOurCanary = ourWeight > 0 || restored.length < live.length;
    // With nothing of ours on the canary side and weights that we did not write, the user has written the rule afresh.
    const afresh =
      live.some(({ backend }) => backend.weight === undefined) ||
      (sameJson(weightsOf(restored), weightsOf(live)) &&
        !sameJson(change?.written, { ...change?.written, ...weightsOf(live) }));
    if (!hasOurCanary && afresh) return { rule };
    const unscaled = change && proportional(weightsOf(restored), change.authored);
    const omitted = new Set(change?.omitted);
    const backends = restored.map(({ id, backend }) =>
      unscaled ? { ...backend, weight: omitted.has(id) ? undefined : change.authored[id] } : backend,
    );
    const percent = ourWeight && Math.round((100 * ourWeight) / (ourWeight + weightOn('stable', live)));
    return { rule: this.dialect.withBackends(rule, backends), percent: hasOurCanary ? percent : undefined };
  }
}
