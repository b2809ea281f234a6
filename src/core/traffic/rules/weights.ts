import { sameJson } from '../../objects/json.js';
import type { Split } from '../../undo/undo-note.js';
import type { Sides } from '../provider.js';
import type { Dialect, Side, Weighted } from './dialect.js';

const FACTORS = [1, 2, 4, 5, 10, 20, 25, 50, 100];

type Weights = Record<string, number>;

interface Entry<Backend> {
  id: string;
  side: Side | undefined;
  weight: number;
  backend: Backend;
}

function weightsOf(entries: Entry<unknown>[]): Weights {
  return Object.fromEntries(entries.map(({ id, weight }) => [id, weight]));
}

function proportional(a: Weights, b: Weights): boolean {
  const total = (weights: Weights): number => Object.values(weights).reduce((sum, weight) => sum + weight, 0);
  return (
    total(a) > 0 &&
    sameJson(Object.keys(a).sort(), Object.keys(b).sort()) &&
    Object.entries(a).every(([id, weight]) => weight * total(b) === (b[id] ?? 0) * total(a))
  );
}

/** Shares a rule's stable weight with the canary, and takes that back. */
export class Splitter<Rule, Backend extends Weighted> {
  constructor(
    private readonly dialect: Dialect<Rule, Backend>,
    private readonly sides: Sides,
    /** Keeps apart the rules of an object's several fields. */
    private readonly prefix: string,
  ) {}

  has(rule: Rule, side: Side): boolean {
    return this.dialect.backends(rule).some((backend) => this.dialect.sideOf(backend, this.sides) === side);
  }

  weight(rule: Rule, side: Side): number {
    return this.entries(this.dialect.backends(rule)).reduce(
      (sum, entry) => sum + (entry.side === side ? entry.weight : 0),
      0,
    );
  }

  /** Gives the canary `percent` of the stable backends' share. Other backends keep theirs. */
  split(
    rule: Rule,
    percent: number,
    asCanary: (backend: Backend) => Backend,
    shared: Split[],
  ): { rule: Rule; split: Split } {
    const entries = this.entries(this.dialect.backends(rule));
    const factor = this.scaleFactor(entries, percent);
    const written = this.entries(
      entries.flatMap(({ backend, side, weight: own }) => {
        const total = entries.length === 1 ? 100 : own * factor;
        if (side !== 'stable') return [{ ...backend, weight: total }];
        const weight = Math.floor((total * percent) / 100);
        return [
          { ...backend, weight: total - weight },
          { ...asCanary(backend), weight },
        ];
      }),
    );
    const omitted = entries.filter(({ backend }) => backend.weight === undefined).map(({ id }) => id);
    // If another Rollout has split this rule, only its note knows what the user wrote.
    const original = shared.find((split) => split.rule === this.idOf(rule)) ?? {
      authored: weightsOf(entries),
      omitted: omitted.length > 0 ? omitted : undefined,
    };
    const kept = written.filter(({ side, weight }) => weight > 0 || !side || !this.dialect.dropsIdle);
    return {
      rule: this.dialect.withBackends(
        rule,
        kept.map(({ backend }) => backend),
      ),
      split: { ...original, rule: this.idOf(rule), written: weightsOf(written) },
    };
  }

  /** The rule with the stable backends that `split` dropped, at weight 0. */
  revived(rule: Rule): Rule {
    const { dialect, sides } = this;
    if (!dialect.dropsIdle || this.has(rule, 'stable')) return rule;
    const backends = this.entries(dialect.backends(rule)).flatMap(({ backend, side }) =>
      side === 'canary' ? [{ ...dialect.onSide(backend, sides, 'stable'), weight: 0 }, backend] : [backend],
    );
    return this.has(rule, 'canary') ? dialect.withBackends(rule, backends) : rule;
  }

  /** The rules without our weights. A rule is known by its identity, else by the weights we wrote; never by position. */
  unsplit(rules: Rule[], splits: Split[]): Rule[] {
    const unclaimed = new Set(splits);
    return rules.map((rule) => {
      const ours = this.has(rule, 'canary');
      if (!ours && !this.has(rule, 'stable')) return rule;
      const own = [...unclaimed].find((split) => split.rule === this.idOf(rule));
      if (own) unclaimed.delete(own);
      const live = this.entries(this.dialect.backends(rule));
      const split = own ?? splits.find(({ written }) => ours && sameJson(written, weightsOf(live)));
      return ours || split ? this.unsplitRule(rule, live, split) : rule;
    });
  }

  private idOf(rule: Rule): string {
    return this.prefix + this.dialect.ruleId(rule);
  }

  private entries(backends: Backend[]): Entry<Backend>[] {
    const { dialect, sides } = this;
    const ids = backends.map((backend) => dialect.backendId(backend));
    return backends.map((backend, index) => {
      const earlier = ids.slice(0, index).filter((id) => id === ids[index]).length;
      const id = `${ids[index] ?? ''}${earlier > 0 ? `#${earlier}` : ''}`;
      return { id, backend, side: dialect.sideOf(backend, sides), weight: dialect.weightOf(backend, backends) };
    });
  }

  /** The least factor for all weights that lets `percent` of the stable ones be a whole number, else the largest that fits. */
  private scaleFactor(entries: Entry<Backend>[], percent: number): number {
    const fitting = FACTORS.filter((factor) =>
      entries.every(({ weight }) => weight * factor <= this.dialect.maxWeight),
    );
    const exact = (factor: number): boolean =>
      entries.every(({ side, weight }) => side !== 'stable' || (weight * factor * percent) % 100 === 0);
    return fitting.find(exact) ?? fitting.at(-1) ?? 1;
  }

  /** Returns each canary backend's weight to its stable twin, and keeps what the user has changed since `written`. */
  private fold(entries: Entry<Backend>[], written: Weights): Backend[] {
    const { dialect, sides } = this;
    const live = weightsOf(entries);
    const kept = entries.filter(({ side }) => side !== 'canary');
    const stable = kept.filter(({ side }) => side === 'stable');
    const twins = this.entries(stable.map(({ backend }) => dialect.onSide(backend, sides, 'canary')));
    const source = kept.every(({ id, side }) => (side ? id in written : live[id] === written[id])) ? written : live;
    return kept.map((entry) => {
      const { id, backend } = entry;
      const twin = twins[stable.indexOf(entry)]?.id;
      if (twin === undefined) return backend;
      const setByUser = live[id] !== written[id] && (live[twin] === undefined || live[twin] === written[twin]);
      return setByUser
        ? backend
        : { ...backend, weight: Math.min((source[id] ?? 0) + (source[twin] ?? 0), dialect.maxWeight) };
    });
  }

  private unsplitRule(rule: Rule, live: Entry<Backend>[], split: Split | undefined): Rule {
    const folded = this.entries(this.fold(live, split?.written ?? {}));
    const stated = live.every(({ backend }) => backend.weight !== undefined);
    // With no canary backend and weights that we did not write, the user has written the rule afresh.
    const afresh =
      !stated ||
      (sameJson(weightsOf(folded), weightsOf(live)) &&
        !sameJson(split?.written, { ...split?.written, ...weightsOf(live) }));
    if (!this.has(rule, 'canary') && afresh) return rule;
    const unscaled = split && proportional(weightsOf(folded), split.authored);
    const backends = folded.map(({ id, backend }) =>
      unscaled ? { ...backend, weight: split.omitted?.includes(id) ? undefined : split.authored[id] } : backend,
    );
    return this.dialect.withBackends(rule, backends);
  }
}
