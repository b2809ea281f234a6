import { expect } from 'chai';
import { play } from '../../support/explorer/explore.js';
import { RecordingExternal } from '../../support/explorer/external.js';

const LATENCY_MS = 20_000;
const hook = (when) => ({ name: when.toLowerCase(), when, url: 'http://hook.shop.svc', timeoutSeconds: 60 });
const options = {
  strategy: { hooks: ['AfterStep', 'BeforePromotion', 'Cleanup'].map(hook) },
  external: (run) => Object.assign(new RecordingExternal(run), { latencyMs: LATENCY_MS }),
};

const pause = (paused) => (run) => run.edit('rollout', ({ spec }) => (spec.strategy.paused = paused));

/** What happens while the AfterStep hook is in flight, and the calls that follow it. */
const INTERRUPTIONS = {
  'drift that is repaired': [
    async (run) => {
      run.promises.expectExposure(5000);
      await run.reapply('route');
    },
    ['BeforePromotion', 'Cleanup'],
  ],
  'a pause': [
    async (run) => {
      await pause(true)(run);
      await run.sleep(2 * LATENCY_MS);
      await pause(false)(run);
    },
    ['BeforePromotion', 'Cleanup'],
  ],
  'a promotion': [(run) => run.promote(), ['BeforePromotion', 'Cleanup']],
  'an abort': [(run) => run.abort(), ['Cleanup']],
  'a revert': [(run) => run.deploy('v1'), ['Cleanup']],
  'a newer revision': [(run) => run.deploy('v3'), ['Cleanup']],
  'a deletion': [(run) => run.delete('rollout'), ['Cleanup']],
};

describe('explorer: a hook that is in flight', () => {
  for (const [interruption, [interrupt, later]] of Object.entries(INTERRUPTIONS)) {
    it(`is sent once, and is answered before the next is sent, through ${interruption}`, async () => {
      const script = async (run) => {
        await run.reachPause('v2', 1);
        run.approve();
        await run.until('the call', () => run.external.calls.length > 0);
        await interrupt(run);
        await run.rest();
        const { calls } = run.external;
        expect(calls.map(({ when }) => when)).to.deep.equal(['AfterStep', ...later]);
        for (const [index, { at }] of calls.slice(1).entries()) expect(at - calls[index].at).to.be.at.least(LATENCY_MS);
      };
      await play({ options, script });
    });
  }
});
