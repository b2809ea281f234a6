import { expect } from 'chai';
import { portable } from '../../../src/cli/export/export.js';
import { scenario } from '../../support/explorer/explore.js';
import { TWO_STEPS } from '../../support/sample.js';

const options = { steps: TWO_STEPS, replicas: 4 };

/** Takes the Rollout out, finalizer and all, and makes it again with a new UID and no status. */
async function recreateRollout(run) {
  const saved = portable(run.get('rollout'));
  await run.edit('rollout', ({ metadata }) => delete metadata.finalizers);
  run.store.delete(run.types.rollout, run.name);
  await run.sleep(5000);
  run.store.create(saved);
}

describe('explorer: migration', () => {
  scenario('a detached Rollout is deleted, made again and attached at the same step', options, async (run) => {
    await run.reachPause('v2', 2);
    run.exploreFromHere();
    await run.annotate('detached', 'true');
    await run.rest();
    expect(run.get('rollout').metadata.finalizers).to.equal(undefined);
    await recreateRollout(run);
    await run.rest();
    await run.annotate('detached', undefined);
    await run.rest();
    expect(run.status).to.include({ currentStepIndex: 2, currentStepState: 'StepPaused', canaryWeight: 50 });
    expect(run.store.changes.filter(({ object, gone }) => gone && object.kind !== 'Rollout')).to.deep.equal([]);
    run.approve();
    await run.expectEnd('v2', { outcomes: ['Promoted'] });
  });

  scenario('a detach in the middle of an exit freezes it, and an attach ends it', options, async (run) => {
    await run.reachPause('v2', 1);
    await run.deploy('v1');
    await run.finalising('FinalisingStepRouteTrafficToStable');
    run.exploreFromHere();
    await run.annotate('detached', 'true');
    await run.rest();
    expect(run.tags()).to.include('v2');
    await run.annotate('detached', undefined);
    await run.expectEnd('v1');
  });

  scenario('a restore without a detach restarts at step 1', options, async (run) => {
    await run.reachPause('v2', 2);
    run.exploreFromHere();
    await recreateRollout(run);
    await run.pausedAt(1);
    await run.rest();
    expect([run.status.canaryWeight, run.tags()]).to.deep.equal([20, ['v1', 'v1', 'v1', 'v1', 'v2']]);
  });

  scenario('a restore in the middle of a promotion clears what is left', options, async (run) => {
    await run.reachPause('v2', 2);
    run.approve();
    await run.finalising('FinalisingStepRouteTrafficToStable');
    run.exploreFromHere();
    await recreateRollout(run);
    await run.expectEnd('v2');
  });

  scenario('an unreadable checkpoint is reported, and nothing moves', options, async (run) => {
    await run.reachPause('v2', 1);
    run.exploreFromHere();
    await run.annotate('checkpoint', '{"version":2}');
    await run.rest();
    expect([run.condition('Stalled').reason, run.status.canaryWeight]).to.deep.equal(['BadCheckpoint', 20]);
  });
});
