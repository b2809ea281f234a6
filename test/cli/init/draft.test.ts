import { expect } from 'chai';
import { draftRollout } from '../../../src/cli/init/draft.js';
import { sample } from '../../support/sample.js';

const WHOLE_STEP = { replicas: '100%', traffic: '100%' };

async function draft({ routed = true, ...options }) {
  const { deployment, service, route } = sample(options);
  const objects = [deployment, service, ...(routed ? [route] : [])];
  const client = {
    get: async ({ kind }) => objects.find((each) => each.kind === kind),
    list: async ({ kind }) => ({ items: objects.filter((each) => each.kind === kind) }),
  };
  const { rollout, notes } = await draftRollout(client, 'default', 'deploy/web');
  return { last: rollout.spec.strategy.canary.steps.at(-1), notes: notes.join('\n') };
}

describe('sluice init', () => {
  it('ends with a whole step for pods with no preStop delay, and says why', async () => {
    const { last, notes } = await draft({ preStop: 0 });
    expect(last).to.deep.equal(WHOLE_STEP);
    expect(notes).to.include('the last step gives the canary all traffic').and.not.include('Warning');
  });

  it('adds no such step for pods with a delay, or with no route', async () => {
    for (const options of [{ preStop: 5 }, { preStop: 0, routed: false }]) {
      const { last, notes } = await draft(options);
      expect(last.replicas).to.equal('50%');
      expect(notes).not.to.include('the last step');
    }
  });
});
