import type { Rollout } from '../../core/api/rollout.js';
import { span } from '../common/durations.js';
import { html, type Html } from './layout.js';

const [LEFT, RIGHT, TOP, BOTTOM] = [44, 556, 10, 150];
const MIN_RANGE_MS = 10_000;
const MAX_POINTS = 500;

export interface Point {
  at: number;
  weight: number;
}

/** Records each Rollout's canary weight over time. Status has only the current one, so earlier ones are unknown. */
export class WeightHistory {
  private readonly byRollout = new Map<string, Point[]>();

  record({ metadata: { namespace = '', name }, status }: Rollout, gone: boolean): void {
    const points = this.of(namespace, name);
    const weight = status?.canaryWeight;
    if (gone) this.byRollout.delete(`${namespace}/${name}`);
    else if (weight !== undefined && weight !== points.at(-1)?.weight)
      this.byRollout.set(`${namespace}/${name}`, [...points.slice(1 - MAX_POINTS), { at: Date.now(), weight }]);
  }

  of(namespace: string, name: string): Point[] {
    return this.byRollout.get(`${namespace}/${name}`) ?? [];
  }
}

/** Plots the weight from `start` to `end`. The time before the first point stays blank, as its weight is unknown. */
export function plot(points: Point[], start: number, end: number, now: number): Html {
  const from = Math.min(Math.max(start, points[0]?.at ?? start), end - MIN_RANGE_MS);
  const x = (at: number): string => (LEFT + ((RIGHT - LEFT) * Math.max(0, at - from)) / (end - from)).toFixed(1);
  const y = (weight: number): number => BOTTOM - ((BOTTOM - TOP) * weight) / 100;
  const shown = points.filter(({ at }, index) => at <= end && (points[index + 1]?.at ?? Infinity) > from);
  const [first] = shown;
  const steps = shown.map(({ at, weight }) => `H${x(at)}V${y(weight)}`).join('');
  const curve = first && `M${x(first.at)} ${y(first.weight)}${steps}H${RIGHT}`;
  const ago = (at: number): string => (now - at < 1000 ? 'now' : `${span(now - at)} ago`);
  return html`<svg
    viewBox="0 0 560 174"
    role="img"
    aria-label="Canary weight over time: ${shown.map(({ weight }) => `${weight}%`).join(', ')}"
  >
    ${[0, 25, 50, 75, 100].map(
      (weight) =>
        html`<line x1="${LEFT}" x2="${RIGHT}" y1="${y(weight)}" y2="${y(weight)}" />
          <text x="${LEFT - 8}" y="${y(weight) + 4}" text-anchor="end">${weight}%</text>`,
    )}
    ${first && html`<path class="area" d="${curve}V${BOTTOM}H${x(first.at)}Z" /><path class="curve" d="${curve}" />`}
    <text x="${LEFT}" y="170">${ago(from)}</text>
    <text x="${RIGHT}" y="170" text-anchor="end">${ago(end)}</text>
  </svg>`;
}
