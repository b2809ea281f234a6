import { expect } from 'chai';
import { HTTP_ROUTES } from '../../../src/core/objects/kinds.js';
import { repeatedScenario, scenario } from '../../support/explorer/explore.js';

const strategy = { progressDeadlineSeconds: 60 };

const ENDS = {
  revert: async (run) => {
    await run.deploy('v1');
    await run.until('the end', ({ phase }) => phase === 'Healthy');
  },
  abort: async (run) => {
    await run.abort();
    await run.until('the end', ({ phase }) => phase === 'Degraded');
  },
  'newer revision': async (run) => {
    await run.deploy('v3');
    await run.until('its first pod', () => run.tags().includes('v3'));
  },
  'hand-back': async (run) => {
    await run.disable();
    await run.until('the end', ({ phase }) => phase === 'Disabled');
  },
};

/** Whose status a release waits for, and how it can fall silent. */
const SILENCES = {
  'a gateway that has stopped reporting': (run) => (run.simulator.controlPlane.gateway = () => undefined),
  'a pod that never finishes terminating': (run) => {
    for (const pod of run.pods('v2'))
      run.simulator.store.update({ ...pod, metadata: { ...pod.metadata, finalizers: ['example.com/stuck'] } });
  },
};

describe("explorer: waits on someone else's status", () => {
  for (const style of ['canary', 'partition', 'blueGreen']) {
    for (const [who, silence] of Object.entries(SILENCES)) {
      for (const [end, act] of Object.entries(ENDS)) {
        const options = { style, strategy, replicas: 4, replacesPods: style === 'partition' };
        repeatedScenario(`${style}: ${who} holds up a ${end} only until the deadline`, options, async (run) => {
          await run.reachPause('v2', 1);
          run.exploreFromHere();
          silence(run);
          const began = run.now;
          await act(run);
          expect(run.now - began).to.be.below(run.disturbed ? 150_000 : 80_000);
        });
      }
    }
  }

  scenario('the entry of a gateway controller that is gone holds up nothing', {}, async (run) => {
    const { controlPlane } = run.simulator;
    const [gone] = run.get('route').status.parents;
    controlPlane.gateway = (store) => {
      const route = store.get(HTTP_ROUTES, run.name);
      const conditions = gone.conditions.map((each) => ({ ...each, observedGeneration: route.metadata.generation }));
      store.setStatus(route, { parents: [gone, { ...gone, conditions }] });
    };
    await run.reachPause('v2', 1);
    await run.deploy('v1');
    await run.until('the end', ({ phase }) => phase === 'Healthy');
    expect(run.now).to.be.below(100_000);
  });
});
