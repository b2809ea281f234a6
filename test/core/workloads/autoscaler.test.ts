import { expect } from 'chai';
import { nextBaseline, podsForLoad } from '../../../src/core/workloads/autoscaler.js';

const metrics = [{ resource: { name: 'memory', target: { averageUtilization: 100 } } }];
const sizesAtSix = (status) => {
  const autoscaler = { spec: { minReplicas: 4, metrics }, status };
  return [nextBaseline(autoscaler, 6, 4), podsForLoad(autoscaler, 6, 4, 8)];
};

describe('a workload that grows while its autoscaler has no reading', () => {
  it('is not followed yet, because an autoscaler scales before it writes its first readings', () => {
    expect(sizesAtSix({ currentReplicas: 4, desiredReplicas: 0 })).to.deep.equal([4, 4]);
    expect(sizesAtSix(undefined)).to.deep.equal([4, 4]);
  });

  it('is followed once the autoscaler has seen that size, and still has none', () => {
    expect(sizesAtSix({ currentReplicas: 6, desiredReplicas: 0 })).to.deep.equal([6, 6]);
  });
});
