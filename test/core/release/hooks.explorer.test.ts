import { expect } from 'chai';
import { scenario, scenarioAbout } from '../../support/explorer/explore.js';
import { RecordingExternal } from '../../support/explorer/external.js';
import { strategyIn, TWO_STEPS } from '../../support/sample.js';

const POINTS = ['BeforeRelease', 'BeforeStep', 'AfterStep', 'BeforePromotion', 'Cleanup'];
const hook = (when, more) => ({ name: when.toLowerCase(), when, url: 'http://hook.shop.svc', ...more });

function hooked(hooks, { strategy, ...options } = {}) {
  return { strategy: { hooks, ...strategy }, external: (run) => new RecordingExternal(run), ...options };
}

const ALL = POINTS.map((when) => hook(when));
const CLEANUP = [hook('Cleanup', { deadlineSeconds: 100_000 })];
const refused = (run) => run.until('a refusal', ({ message }) => message?.includes('it answered 503'));

describe('hooks, under faults', () => {
  scenarioAbout('hooks', 'skips none, and calls each at its point', hooked(ALL, { steps: TWO_STEPS }), async (run) => {
    await run.reachPause('v2', 2);
    run.approve();
    await run.expectEnd('v2');
    const { story, succeeded } = run.external;
    const seen = succeeded.map(({ weight, tags }, index) => `${story[index]}: ${weight}% ${tags}`);
    expect(seen).to.deep.equal([
      'BeforeRelease: 0% v1,v1',
      'BeforeStep 1: 0% v1,v1',
      'AfterStep 1: 20% v1,v1,v2',
      'BeforeStep 2: 20% v1,v1,v2',
      'AfterStep 2: 50% v1,v1,v2',
      'BeforePromotion: 50% v1,v1,v2',
      'Cleanup Promoted: 0% v2,v2',
    ]);
    expect(new Set(succeeded.map(({ idempotencyKey }) => idempotencyKey)).size).to.equal(7);
  });

  scenarioAbout('hooks', 'holds the finalizer until Cleanup succeeds', hooked(CLEANUP), async (run) => {
    await run.reachPause('v2', 1);
    run.exploreFromHere();
    run.external.refuses = () => true;
    run.delete('rollout');
    await refused(run);
    await run.sleep(5000);
    expect(run.get('rollout')).not.to.equal(undefined);
    run.external.refuses = () => false;
    await run.expectEnd('v2');
    expect(run.get('rollout')).to.equal(undefined);
    expect(run.external.story).to.deep.equal(['Cleanup HandedBack']);
    expect(run.external.calls.every(({ weight }) => weight === 0)).to.equal(true);
  });

  scenarioAbout('hooks', 'cleans up when a Rollout at rest is deleted', hooked(CLEANUP), async (run) => {
    run.delete('rollout');
    await run.rest();
    expect(run.get('rollout')).to.equal(undefined);
    expect(run.external.story).to.deep.equal(['Cleanup Deleted']);
  });

  scenario('gives up on Cleanup at its deadline', hooked([hook('Cleanup', { deadlineSeconds: 40 })]), async (run) => {
    run.external.refuses = () => true;
    run.delete('rollout');
    await run.rest();
    expect(run.get('rollout')).to.equal(undefined);
    if (run.simulator.clock.skew) return;
    const { calls } = run.external;
    expect(calls.at(-1).at - calls[0].at).to.be.within(38_000, 42_000);
    expect(calls.length, 'attempts, with backoff').to.be.within(6, 9);
  });

  scenario('lets go once a failing Cleanup hook is removed', hooked(CLEANUP), async (run) => {
    run.external.refuses = () => true;
    run.delete('rollout');
    await refused(run);
    await run.edit('rollout', (rollout) => (strategyIn(rollout).hooks = []));
    await run.sleep(10_000);
    expect(run.get('rollout')).to.equal(undefined);
  });

  for (const style of ['canary', 'statefulSet']) {
    scenario(
      `cleans up once after each release in ${style}, however it ends`,
      hooked(CLEANUP, { style, replicas: 4 }),
      async (run) => {
        const revisions = [];
        for (const tag of ['v2', 'v3']) {
          await run.reachPause(tag, 1);
          revisions.push(run.revision);
        }
        await run.abort();
        await run.until('the abort', ({ phase }) => phase === 'Degraded');
        await run.reachPause('v4', 1);
        revisions.push(run.revision);
        await run.deploy('v1');
        await run.expectEnd('v1');
        expect(run.external.story).to.deep.equal(['Cleanup Superseded', 'Cleanup Aborted', 'Cleanup RolledBack']);
        expect(run.external.succeeded.map(({ revision }) => revision)).to.deep.equal(revisions);
      },
    );
  }

  scenario('finishes a Cleanup that a newer revision interrupts', hooked(CLEANUP), async (run) => {
    await run.reachPause('v2', 1);
    run.external.refuses = () => true;
    run.approve();
    await refused(run);
    await run.deploy('v3');
    await run.sleep(5000);
    run.external.refuses = () => false;
    await run.pausedAt(1);
    expect(run.external.story).to.deep.equal(['Cleanup Promoted']);
    expect(new Set(run.external.calls.map(({ idempotencyKey }) => idempotencyKey)).size).to.equal(1);
  });

  const impatient = { strategy: { abortOnDeadline: true, progressDeadlineSeconds: 30 } };
  for (const when of POINTS.slice(0, -1)) {
    const steps = [{ replicas: 1, traffic: '20%', pause: { duration: 0 } }];
    scenario(`goes no further while ${when} fails`, hooked([hook(when)], { ...impatient, steps }), async (run) => {
      run.external.refuses = () => true;
      await run.deploy('v2');
      await run.expectEnd('v1', { held: true, outcomes: ['Aborted'] });
      if (!run.simulator.clock.skew) expect(run.status.message).to.include(`${when} hook`);
    });
  }

  scenario('calls none while the release is frozen', hooked(ALL), async (run) => {
    await run.edit('rollout', ({ spec }) => (spec.strategy.paused = true));
    await run.deploy('v2');
    await run.rest();
    expect(run.external.calls).to.deep.equal([]);
    await run.edit('rollout', ({ spec }) => (spec.strategy.paused = false));
    await run.pausedAt(1);
    expect(run.external.story).to.deep.equal(['BeforeRelease', 'BeforeStep 1']);
  });

  scenario("skips the steps' hooks on promote, and no others", hooked(ALL, { steps: TWO_STEPS }), async (run) => {
    await run.reachPause('v2', 1);
    await run.promote();
    await run.expectEnd('v2');
    expect(run.external.story).to.deep.equal(['BeforeRelease', 'BeforeStep 1', 'BeforePromotion', 'Cleanup Promoted']);
  });
});
