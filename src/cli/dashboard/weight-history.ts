import type { Rollout } from '../../core/api/rollout.js';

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
