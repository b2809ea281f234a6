import { expect } from 'chai';
import { condition } from '../support/app.js';
import { ONE_POD, SCALABLE_STYLES } from '../support/native-styles.js';
import { inMatrix, useSharedCluster } from '../support/scenarios.js';

async function scaleToZero(app) {
  await app.scale(0);
  await app.census.untilEmpty();
  app.census.restart();
}

/** Requests count from when the first pod serves. */
async function wake(app, replicas) {
  await app.scale(replicas);
  await app.untilServing();
  app.load();
}

const scaledDown = (app) => app.reach('the wait for replicas', ({ waitingFor }) => waitingFor?.reason === 'ScaledDown');

describe('a workload that is scaled to 0', function () {
  const { scenario } = useSharedCluster(this);

  for (const { style, sides } of SCALABLE_STYLES) {
    const options = { style, steps: ONE_POD };

    inMatrix(scenario, style === 'partition')(
      `${style}: after an abort, wakes on the stable revision`,
      options,
      async (app) => {
        const census = await app.countPods();
        await app.deploy('v2');
        await app.pausedAt(1);
        await app.command('abort');
        await app.ended('Aborted');
        await scaleToZero(app);
        await wake(app, 2);
        await census.until({ v1: 2 });
        expect(await app.share('v1')).to.equal(100);
        await app.expectNothingLost();
        expect(census.most('v2')).to.equal(0);
      },
    );

    inMatrix(scenario, style === 'blueGreen')(
      `${style}: in mid-release, goes on from its step`,
      options,
      async (app) => {
        const census = await app.countPods();
        await app.deploy('v2');
        await app.pausedAt(1);
        await scaleToZero(app);
        expect(condition(await scaledDown(app), 'Stalled').status).to.equal('False');
        await wake(app, 3);
        await census.until(sides(3, 1));
        await app.restsAt(1, 20);
        expect(census.most('v2')).to.equal(1);
        await app.approve();
        await app.ended('Promoted');
        await app.expectClean('v2');
        await app.expectNothingLost();
      },
    );

    inMatrix(scenario)(`${style}: has a new template held, and released from step 1`, options, async (app) => {
      const census = await app.countPods();
      await app.change('deployment', ({ spec }) => (spec.replicas = 0));
      await census.untilEmpty();
      await app.deploy('v2');
      await scaledDown(app);
      await wake(app, 3);
      await census.until(sides(3, 1));
      await app.restsAt(1, 20);
      expect(await app.share('v2')).to.be.within(15, 25);
      await app.expectNothingLost();
      expect(census.most('v2')).to.equal(1);
    });
  }
});
