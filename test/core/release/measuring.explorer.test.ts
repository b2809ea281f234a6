import { expect } from 'chai';
import { play, scenario, SIMULATION_TIMEOUT_MS } from '../../support/explorer/explore.js';
import { RecordingExternal } from '../../support/explorer/external.js';

const LATENCY = { name: 'latency', query: 'latency{hash="{{revision}}"}', max: 0.5, minPasses: 2, failureLimit: 0 };
const step = (replicas, traffic, duration = 0) => ({ replicas, traffic, pause: { duration } });

function analysed(analysis, { steps = [step(1, '20%')], strategy } = {}) {
  const external = (run) => new RecordingExternal(run);
  return {
    steps,
    external,
    strategy: { analysis: { intervalSeconds: 2, checks: [LATENCY], ...analysis }, ...strategy },
  };
}

function once(title, options, script) {
  it(title, () => play({ options, script })).timeout(SIMULATION_TIMEOUT_MS);
}

const dryRuns = (run) => run.status.history[0].dryRuns?.map(({ check, step, wouldHave }) => [check, step, wouldHave]);

describe('a dry-run check', () => {
  const checks = [{ ...LATENCY, dryRun: true }];
  const paused = { steps: [step(1, '20%', 20), step(1, '50%', 20)] };

  scenario(
    'that fails lets the release through, and history tells of it',
    analysed({ checks }, paused),
    async (run) => {
      run.external.value = 1;
      await run.deploy('v2');
      await run.expectEnd('v2', { outcomes: ['Promoted'] });
      if (run.simulator.clock.skew) return;
      expect(dryRuns(run)).to.deep.equal([['latency', 1, 'Failed']]);
      expect(run.status.history[0].dryRuns[0].message).to.include('1 is 0.5 above the maximum');
      expect(run.reports.filter(({ reason }) => reason === 'DryRunFailed').length).to.be.at.most(1);
    },
  );

  once(
    'with a broken source holds no step, and history says that it would have',
    analysed({ checks }, paused),
    async (run) => {
      run.external.trouble = { kind: 'sourceError', detail: 'the reason' };
      await run.deploy('v2');
      await run.expectEnd('v2', { outcomes: ['Promoted'] });
      expect(dryRuns(run)).to.deep.equal([['latency', 1, 'Held']]);
    },
  );

  once('that passes leaves no note, nor does one of an earlier release', analysed({ checks }, paused), async (run) => {
    for (const [tag, value] of Object.entries({ v2: 1, v3: 0.1 })) {
      run.external.value = value;
      await run.deploy(tag);
      await run.expectEnd(tag);
    }
    expect(dryRuns(run)).to.equal(undefined);
  });

  once(
    'does not keep another from failing the release',
    analysed({ checks: [...checks, { ...LATENCY, name: 'real', failureLimit: 3 }] }),
    async (run) => {
      run.external.value = 1;
      await run.deploy('v2');
      await run.expectEnd('v1', { held: true, outcomes: ['Aborted'] });
      expect(run.status.message).to.include('failed check real');
    },
  );
});

describe('a warm-up', () => {
  const strategy = { progressDeadlineSeconds: 20 };
  const options = (steps) => analysed({ initialDelaySeconds: 60 }, { steps, strategy });

  scenario('is in no window, and is no stall', options(), async (run) => {
    await run.deploy('v2');
    await run.until('traffic', ({ canaryWeight }) => canaryWeight === 20);
    const warm = run.wall + 60_000;
    await run.sleep(40_000);
    if (run.simulator.clock.skew) return;
    expect(run.status.waitingFor.reason).to.equal('AnalysisDelay');
    expect(run.condition('Stalled').status).to.equal('False');
    await run.expectEnd('v2', { outcomes: ['Promoted'] });
    if (run.simulator.clock.skew) return;
    for (const { start, end, rangeSeconds } of run.external.measures)
      expect(Math.min(start, end - 1000 * rangeSeconds)).to.be.at.least(warm);
  });

  for (const [replicas, again] of [
    [1, false],
    [2, true],
  ]) {
    once(
      `is ${again ? '' : 'not '}repeated for a step with ${again ? 'more' : 'the same'} pods`,
      options([step(1, '20%'), step(replicas, '50%')]),
      async (run) => {
        await run.deploy('v2');
        await run.until('step 2', ({ canaryWeight }) => canaryWeight === 50);
        const since = run.now;
        await run.until('the promotion', ({ position }) => position.exit);
        expect(run.now - since >= 60_000).to.equal(again);
      },
    );
  }

  once('does not save a revision that stays bad', options(), async (run) => {
    run.external.value = 1;
    await run.deploy('v2');
    await run.expectEnd('v1', { held: true, outcomes: ['Aborted'] });
  });
});

describe('checks with several sources', () => {
  const checks = [LATENCY, { ...LATENCY, name: 'late', source: 'cloud' }];

  scenario('read a late source in whole buckets of the step, each once', analysed({ checks }), async (run) => {
    await run.deploy('v2');
    await run.until('traffic', ({ canaryWeight }) => canaryWeight === 20);
    const routed = run.wall;
    await run.expectEnd('v2', { outcomes: ['Promoted'] });
    if (run.disturbed) return;
    const late = run.external.measures.filter(({ source }) => source === 'cloud');
    expect(late.length).to.be.at.least(2);
    for (const [index, { end, rangeSeconds, wall: asked, checks }] of late.entries()) {
      expect([end % 60_000, rangeSeconds, checks.length]).to.deep.equal([0, 60, 1]);
      expect(end - 60_000).to.be.at.least(late[index - 1]?.end ?? routed);
      expect(asked - end).to.be.at.least(120_000);
    }
  });

  once('abort by a prompt source without waiting for the late one', analysed({ checks }), async (run) => {
    run.external.value = 1;
    await run.deploy('v2');
    await run.expectEnd('v1', { held: true, outcomes: ['Aborted'] });
    expect(run.external.measures.map(({ source }) => source)).to.deep.equal([undefined]);
  });
});
