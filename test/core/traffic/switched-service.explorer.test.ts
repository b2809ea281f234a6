import { expect } from 'chai';
import { describeErrors } from '../../../src/core/api/field-error.js';
import { ROLLOUTS } from '../../../src/core/api/rollout.js';
import { specErrors } from '../../../src/core/api/validate.js';
import { killPods } from '../../support/explorer/actors.js';
import { mainScenario, repeatedScenario, scenario } from '../../support/explorer/explore.js';
import { tagOf } from '../../support/explorer/promises.js';
import { HEADER, sample, strategyIn } from '../../support/sample.js';
import { playOnce } from './play-once.js';
import { replace } from './reapplied.js';

const STEPS = ['0%', '100%'].map((traffic) => ({ replicas: '100%', traffic }));

/** The sample's route stays, and stands for the Service's clients. */
function byService(options) {
  const edit = ({ rollout }) => delete strategyIn(rollout).trafficRoutings[0].gateway;
  return { style: 'blueGreen', steps: STEPS, preStop: 0, edit, ...options };
}

const served = (run) => [...new Set(run.simulator.proxy.deliveries().map(({ pod }) => pod && tagOf(pod)))];
const podsEver = (run) =>
  new Set(run.store.changes.filter(({ object }) => object.kind === 'Pod').map(({ object }) => object.metadata.uid))
    .size;
const selectorWrites = (run) =>
  run.writes.filter(({ type, name, patch }) => type.kind === 'Service' && name.name === 'web' && patch.body.spec)
    .length;

describe('blue-green with a Service alone', () => {
  mainScenario('switches in one write, and back in one at an abort that starts no pod', byService(), async (run) => {
    await run.reachPause('v2', 1);
    expect([served(run), run.status.canaryWeight]).to.deep.equal([['v1'], 0]);
    run.exploreFromHere();
    const writes = selectorWrites(run);
    run.approve();
    await run.pausedAt(2);
    expect([served(run), run.status.canaryWeight, run.tags().length]).to.deep.equal([['v2'], 100, 4]);
    if (!run.disturbed) expect(selectorWrites(run)).to.equal(writes + 1);
    const began = run.now;
    await run.abort();
    await run.until('the switch back', () => selectorWrites(run) > writes + 1);
    if (!run.disturbed) expect(run.now - began, 'the wait for it').to.equal(0);
    await run.expectEnd('v1', { held: true });
    expect(podsEver(run)).to.equal(4);
  });

  scenario('switches back at a jump, and forth again', byService(), async (run) => {
    await run.reachPause('v2', 2);
    run.jump(1);
    await run.pausedAt(1);
    expect(served(run)).to.deep.equal(['v1']);
    run.approve();
    await run.pausedAt(2);
    expect(served(run)).to.deep.equal(['v2']);
  });

  repeatedScenario('goes back to the old pods while the new ones are down', byService(), async (run) => {
    await run.reachPause('v2', 2);
    run.isBroken = (pod) => tagOf(pod) === 'v2';
    killPods(run, run.pods('v2'));
    await run.sleep(20_000);
    expect(served(run)).to.deep.equal(['v1']);
    run.isBroken = () => false;
    run.simulator.controlPlane.kubelet.wake();
    await run.until('the switch', () => served(run).join() === 'v2');
  });

  repeatedScenario('stays with the new pods when the old ones are down', byService(), async (run) => {
    await run.reachPause('v2', 2);
    run.isBroken = (pod) => tagOf(pod) === 'v1';
    for (const { metadata } of run.pods('v1')) run.simulator.failPod(metadata);
    await run.sleep(20_000);
    expect(served(run)).to.deep.equal(['v2']);
    run.approve();
    await run.expectEnd('v2');
  });

  repeatedScenario('does not take the new pods for stable when status is lost', byService(), async (run) => {
    await run.reachPause('v2', 2);
    run.simulator.store.patch(ROLLOUTS, run.name, { type: 'merge', subresource: 'status', body: { status: null } });
    await run.pausedAt(1);
    expect(served(run)).to.deep.equal(['v1']);
  });

  playOnce('keeps its switch through an apply, and repairs one that the webhook missed', byService(), async (run) => {
    await run.reachPause('v2', 2);
    await run.rest();
    const [before, after] = await replace(run, 'service');
    expect(after).to.equal(before);
    await run.reapply('service');
    await run.rest();
    expect(served(run)).to.deep.equal(['v2']);
  });

  playOnce(
    'gives a step 0% unless it says otherwise, and switches at the promotion',
    byService({ steps: [{ replicas: '100%' }] }),
    async (run) => {
      await run.reachPause('v2', 1);
      expect(served(run)).to.deep.equal(['v1']);
      run.approve();
      await run.expectEnd('v2');
      expect(run.promises.broken).to.deep.equal([]);
    },
  );

  playOnce(
    'keeps its steps when an edit brings a route and a weight, until the next release',
    byService(),
    async (run) => {
      await run.reachPause('v2', 1);
      const { trafficRoutings } = strategyIn(sample().rollout);
      await run.edit('rollout', (rollout) =>
        Object.assign(strategyIn(rollout), { trafficRoutings, steps: [{ replicas: 1, traffic: '50%' }] }),
      );
      await run.rest();
      expect([run.status.waitingFor.reason, served(run)]).to.deep.equal(['Approval', ['v1']]);
      await run.reachPause('v3', 1);
      expect(run.status.canaryWeight).to.equal(50);
    },
  );

  const REFUSED = {
    'steps[0].traffic: must be 0% or 100%': { steps: [{ replicas: 1, traffic: '20%' }] },
    'steps[0].matches: may not be set': { steps: [{ replicas: 1, matches: [HEADER] }] },
    'trafficRoutings[0]: needs gateway, ingress or customNetworkRefs; only blueGreen': { style: 'canary' },
  };
  for (const [message, options] of Object.entries(REFUSED))
    it(`says ${message}`, () =>
      expect(describeErrors(specErrors(sample(byService(options)).rollout))).to.include(message));
});
