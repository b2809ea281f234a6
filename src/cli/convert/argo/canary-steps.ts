import { podCount } from '../../../core/api/rollout.js';
import type { Match, Replicas, RoutingSpec } from '../../../core/api/spec.js';
import { nonEmpty } from '../../../core/objects/json.js';
import type { Conversion } from '../conversion.js';
import { causeWithin, noPause, replaceByApproval, type DraftStep } from '../draft.js';
import { Unconvertible, type Field } from '../field.js';
import { conditionOf, MAX_MATCHES, trafficLimit } from '../matches.js';

/** One of Sluice's steps, and what is known of those of Argo's that it stands for. */
export interface FoldedStep extends DraftStep {
  /** Of the last of them. */
  index: number;
  analysis?: Field;
  /** Whether any user reaches the new pods. */
  isExposed: boolean;
  /** Whether Argo would have no new pod yet. */
  isEmpty: boolean;
}

export interface StepContext {
  routings: RoutingSpec[];
  isRouted: boolean;
  /** The weight that stands for all traffic. */
  maxWeight: number;
  replicas: number;
  /** Sent to the canary at every step. */
  matches: { field: Field; match: Match }[];
}

const NO_EQUIVALENT: Record<string, string> = {
  experiment: 'Sluice starts no pods for an experiment; a comparison judges the canary against the stable pods',
  plugin: 'Sluice runs no plugins; a hook can call a service or run a Job',
};

/** Each of Argo's steps sets something or waits for something. One of Sluice's sets everything, and then waits once. */
class Folder {
  readonly steps: FoldedStep[] = [];
  private weight = 0;
  private scale: Replicas | undefined;
  private readonly headerRoutes = new Map<string, { field: Field; match: Match }>();
  private readonly mirrors = new Map<string, { field: Field; percentage: number }>();
  /** Those that have set something since the last of Sluice's steps. */
  private open: Field[] = [];
  private hasNewWeight = false;
  private index = 0;

  constructor(
    private readonly conversion: Conversion,
    private readonly context: StepContext,
  ) {}

  add(step: Field, index: number): void {
    const keys = step.keys();
    if (keys.includes('setWeight') && this.hasNewWeight) this.close();
    this.index = index;
    this.open.push(step);
    const setters: Record<string, (field: Field) => void> = {
      setWeight: this.setWeight.bind(this),
      setCanaryScale: this.setScale.bind(this),
      setHeaderRoute: this.setHeaderRoute.bind(this),
      setMirrorRoute: this.setMirror.bind(this),
    };
    const isSetter = (key: string): boolean => Object.hasOwn(setters, key);
    for (const key of keys.filter(isSetter)) setters[key]?.(step.get(key));
    for (const key of keys.filter((each) => !isSetter(each))) this.wait(key, step.get(key));
    if (keys.length === 0) replaceByApproval(this.conversion, step, [this.close()], 'it is empty');
  }

  finish(): FoldedStep[] {
    if (this.steps.length === 0 && !this.hasNewWeight) [this.weight, this.hasNewWeight] = [100, true];
    // The promotion undoes whatever else was set last.
    if (this.hasNewWeight) this.close();
    return this.steps;
  }

  private wait(key: string, field: Field): void {
    const step = this.close();
    if (key === 'analysis') step.analysis = field;
    else if (key === 'pause') step.step.pause = { duration: field.get('duration').seconds() };
    else {
      const cause = Object.hasOwn(NO_EQUIVALENT, key) ? NO_EQUIVALENT[key] : undefined;
      replaceByApproval(this.conversion, field, [step], cause ?? 'the converter does not know this kind of step');
    }
  }

  private percentOf(field: Field): number {
    const { maxWeight } = this.context;
    const exact = (100 * (field.integer(0, maxWeight) ?? 0)) / maxWeight;
    const whole = exact > 0 ? Math.max(1, Math.floor(exact)) : 0;
    if (whole !== exact) this.conversion.warn(field, `becomes ${whole}%, since Sluice takes whole percentages`);
    return whole;
  }

  private setWeight(field: Field): void {
    this.weight = this.percentOf(field);
    this.hasNewWeight = this.weight > 0;
  }

  private setScale(field: Field): void {
    const [replicas, weight] = [field.get('replicas').integer(), field.get('weight')];
    const scale = replicas ?? (weight.isSet ? `${this.percentOf(weight)}%` : undefined);
    this.scale = field.get('matchTrafficWeight').flag() ? undefined : scale;
  }

  private setHeaderRoute(field: Field): void {
    const name = field.get('name').text() ?? '';
    const headers = this.conversion.attempt(() =>
      field
        .get('match')
        .items()
        .map((each) => conditionOf(each.get('headerName').requiredText(), each.get('headerValue'))),
    );
    this.headerRoutes.delete(name);
    if (headers instanceof Unconvertible) this.leaveOut(field, causeWithin(field, headers));
    else if (this.headerRoutes.size === MAX_MATCHES)
      this.leaveOut(field, `a step may have only ${MAX_MATCHES} matches`);
    else if (headers.length > 0) this.headerRoutes.set(name, { field, match: { headers } });
  }

  private setMirror(field: Field): void {
    const name = field.get('name').text() ?? '';
    const [matches, percentage] = [field.get('match').items(), field.get('percentage').integer(0, 100) ?? 100];
    this.mirrors.delete(name);
    field.get('match').take();
    const isForAll = (match: Field): boolean =>
      match.keys().every((key) => key === 'path') && match.get('path', 'prefix').text() === '/';
    if (matches.some(isForAll)) this.mirrors.set(name, { field, percentage });
    else if (matches.length > 0)
      this.leaveOut(field, 'Sluice would copy all requests, writes included, and not only those that match');
  }

  private leaveOut(field: Field, cause: string): void {
    field.take();
    this.conversion.warn(field, `is left out: ${cause}`);
  }

  private matches(): Match[] {
    const matches: Match[] = [];
    for (const { field, match } of [...this.context.matches, ...this.headerRoutes.values()]) {
      const limit = trafficLimit(this.context.routings, { matches: [...matches, match] });
      if (limit) this.leaveOut(field, limit);
      else if (this.weight === 0) matches.push(match);
      else if (this.weight < 100)
        this.conversion.warn(
          field,
          'does not apply in the steps with a weight: a step has a weight or matches, and not both',
        );
    }
    return matches;
  }

  private mirror(isAlone: boolean): string | undefined {
    let mirror: string | undefined;
    for (const { field, percentage } of this.mirrors.values()) {
      const limit = trafficLimit(this.context.routings, { weight: 0, mirror: percentage });
      if (limit) this.leaveOut(field, limit);
      else if (!isAlone) this.conversion.warn(field, 'does not apply in the steps with a weight or matches');
      else if (percentage > 0) mirror = `${percentage}%`;
    }
    return mirror;
  }

  private replicas(field: Field | undefined): { replicas: Replicas; isEmpty: boolean } {
    const total = this.context.replicas;
    const wanted = this.scale ?? `${this.weight}%`;
    const isEmpty = wanted === 0 || wanted === '0%';
    const earlier = this.steps.at(-1);
    const before = earlier?.step.replicas;
    if (before === undefined) return { replicas: isEmpty ? 1 : wanted, isEmpty };
    // Percentages are compared as they are, so that the order holds at any size.
    const scale = typeof wanted === 'string' && typeof before === 'string' ? 100 : Math.max(1, total);
    if (!isEmpty && podCount(wanted, scale) >= podCount(before, scale)) return { replicas: wanted, isEmpty };
    const staysEmpty = isEmpty && earlier?.isEmpty === true;
    if (field && !staysEmpty)
      this.conversion.warn(field, 'keeps the pods of the step before, since their number may not fall');
    return { replicas: before, isEmpty: staysEmpty };
  }

  private close(): FoldedStep {
    const matches = nonEmpty(this.matches());
    const mirror = this.mirror(this.weight === 0 && !matches);
    const { replicas, isEmpty } = this.replicas(this.open[0]);
    const { isRouted, routings } = this.context;
    const weight = isRouted ? this.weight : 0;
    const traffic = routings.length > 0 && !matches && !mirror ? `${weight}%` : undefined;
    const step = { replicas, traffic, matches, mirror, pause: noPause() };
    const isExposed = this.weight > 0 || Boolean(matches ?? mirror);
    const folded = { step, checks: [], index: this.index, isExposed, isEmpty };
    for (const field of this.open) field.becomes(step);
    if (isEmpty && this.open[0])
      this.conversion.warn(
        this.open[0],
        `starts one new pod where Argo had none${routings.length > 0 ? '' : ', and that pod gets requests'}`,
      );
    [this.open, this.hasNewWeight] = [[], false];
    this.steps.push(folded);
    return folded;
  }
}

export function foldSteps(conversion: Conversion, steps: Field, context: StepContext): FoldedStep[] {
  const folder = new Folder(conversion, context);
  for (const [index, step] of steps.items().entries()) folder.add(step, index);
  return folder.finish();
}
