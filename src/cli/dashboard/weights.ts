import type { Rollout } from '../../core/api/rollout.js';

const MOST_POINTS = 500;

export interface Point {
  at: number;
  weight: number;
}

/** Each route's canary weight over time. Status has only the present one, so the record starts with this process. */
export class WeightLog {
  private readonly byRollout = new Map<string, Point[]>();

  note({ metadata: { namespace = '', name }, status }: Rollout, gone: boolean): void {
    const points = this.of(namespace, name);
    const weight = status?.canaryWeight;
    if (gone) this.byRollout.delete(`${namespace}/${name}`);
    else if (weight !== undefined && weight !== points.at(-1)?.weight)
      this.byRollout.set(`${namespace}/${name}`, [...points.slice(1 - MOST_POINTS), { at: Date.now(), weight }]);
  }

  of(namespace: string, name: string): Point[] {
    return this.byRollout.get(`${namespace}/${name}`) ?? [];
  }
}
