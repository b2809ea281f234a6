import { expect } from 'chai';
import { Duration } from 'luxon';
import { windowAt } from '../../../src/core/analysis/windows.js';
import { resolve } from '../../../src/core/analysis/checks.js';
import { judge } from '../../../src/core/analysis/judge.js';
import { planFor } from '../../../src/core/analysis/plan.js';
import { BUILT_IN_PRESETS } from '../../../src/core/analysis/presets.js';
import { sample } from '../../support/sample.js';

const value = (number) => ({ kind: 'value', value: number });
const counts = (nc, ec, ns, es) => ({
  kind: 'counts',
  canary: { requests: nc, errors: ec },
  stable: { requests: ns, errors: es },
});
const NO_DATA = { kind: 'noData', detail: 'none' };
const OUTAGE = { kind: 'sourceError', detail: 'down' };

function after(spec, readings, rules) {
  const check = resolve(spec, BUILT_IN_PRESETS);
  const all = { noData: 'Wait', evidenceLimit: 100, canaryAlone: false, ...rules };
  const start = { verdict: 'Pending', passes: 0, failures: 0 };
  return readings.reduce((status, reading) => judge(check, status, reading, all), start);
}

describe('verdicts', () => {
  const bounds = { query: 'q', min: 1, max: 2 };
  const errors = { preset: 'traefik-errors' };
  const ceiling = { ...errors, compare: { maxErrorRate: 0.05 } };
  const CASES = [
    ['two passes are too few', bounds, [1, 2].map(value), 'Pending Pass'],
    ['three passes, bounds included', bounds, [1, 2, 1].map(value), 'Passed Pass'],
    ['a failure takes a pass back', bounds, [1, 1, 1, 3].map(value), 'Pending Fail'],
    ['scattered failures do not add up', bounds, [3, 3, 1, 3, 3].map(value), 'Pending Fail'],
    ['three failures in a row', bounds, [3, 0, 3].map(value), 'Failed Fail'],
    ['an outage breaks no streak', bounds, [value(3), value(3), OUTAGE, value(3)], 'Failed Fail'],
    ['an outage is not "no data"', bounds, Array(5).fill(OUTAGE), 'Pending SourceError', { noData: 'Pass' }],
    ['no data waits', bounds, Array(5).fill(NO_DATA), 'Pending NoData'],
    ['no data may fail', bounds, Array(3).fill(NO_DATA), 'Failed NoData', { noData: 'Fail' }],
    ['too few requests', errors, [counts(199, 0, 800, 0)], 'Pending Pass'],
    ['enough requests', errors, [counts(100, 5, 400, 20), counts(100, 5, 400, 20)], 'Passed Pass'],
    ['a clear failure needs no minimum', errors, [counts(20, 20, 80, 0)], 'Failed Fail'],
    ['an outage on both sides', errors, [counts(500, 450, 500, 450)], 'Passed Pass'],
    ['a silent stable side', errors, [counts(500, 0, 0, 0)], 'Pending NoData'],
    ['a stable side with no traffic by design', errors, [counts(500, 0, 0, 0)], 'Passed Pass', { canaryAlone: true }],
    ['far above the ceiling, like stable', ceiling, [counts(500, 100, 500, 100)], 'Failed Fail'],
    ['far above the ceiling, with stable silent', ceiling, [counts(500, 100, 0, 0)], 'Failed Fail'],
    ['just above the ceiling', ceiling, [counts(200, 12, 200, 12)], 'Pending Fail'],
  ];
  it("a server's warnings are shown with their reading, and change no verdict", () => {
    const warned = { ...value(1), warnings: ['this', 'that'] };
    expect(after(bounds, Array(3).fill(warned))).to.include({
      verdict: 'Passed',
      message: '1 is within bounds (3 of 3 passes); Prometheus warns: this; that',
    });
    expect(after(bounds, [warned, value(1)]).message).not.to.include('warns');
  });

  for (const [title, spec, readings, expected, rules] of CASES) {
    it(`${title}: ${expected}`, () => {
      const { verdict, measurement } = after(spec, readings, rules);
      expect(`${verdict} ${measurement}`).to.equal(expected);
    });
  }

  it('divides the chance of a false alarm among the comparisons that start from no evidence', () => {
    const step = { replicas: 1, traffic: '10%' };
    const limit = (...steps) =>
      planFor(sample({ steps, strategy: { analysis: { checks: [errors] } } }).rollout, 1, BUILT_IN_PRESETS)
        .evidenceLimit;
    expect(limit(step, step, step)).to.equal(100);
    expect(limit(step, { ...step, analysis: { checks: [ceiling] } }, step)).to.equal(300);
  });
});

describe("a window's delay", () => {
  it('is one interval, up to a minute, and never less than the least delay', () => {
    const delayOf = ([intervalSeconds, least]) => {
      const { end } = windowAt({ delaySeconds: least ?? 0 }, Duration.fromObject({ seconds: intervalSeconds }), 1e6);
      return (1e6 - end) / 1000;
    };
    expect([[10], [300], [10, 30], [40, 30], [300, 90]].map(delayOf)).to.deep.equal([10, 60, 30, 40, 90]);
  });
});
