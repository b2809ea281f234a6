import { expect } from 'chai';
import { until } from '../../src/sandbox/until.js';
import { ONE_POD, SCALABLE_STYLES } from '../support/native-styles.js';
import { disruptionBudget } from '../support/sandbox/manifests.js';
import { inMatrix, useSharedCluster } from '../support/scenarios.js';

/** A pod that is replaced at once would hide a second eviction that came too soon. */
function startSlowly({ deployment }) {
  deployment.spec.template.metadata.annotations = { 'sandbox.sluice.dev/start-seconds': '2' };
}

async function drainNodeOf(app, { spec: { nodeName } }) {
  await app.nodes.drain(nodeName);
  expect(app.census.pods().map(({ spec }) => spec.nodeName)).not.to.include(nodeName);
  await app.nodes.uncordon(nodeName);
}

describe('a drain in mid-release, with a PodDisruptionBudget', function () {
  const { scenario } = useSharedCluster(this);

  for (const { style, sides } of SCALABLE_STYLES) {
    inMatrix(scenario, style === 'canary')(
      `${style}: it takes the lone new pod, then stable ones, and no request is lost`,
      { style, steps: ONE_POD, ownNodes: 4 },
      async (app) => {
        const census = await app.countPods();
        await app.apply([disruptionBudget({ maxUnavailable: 1 })]);
        app.load();
        await app.deploy('v2');
        await app.pausedAt(1);
        for (const tag of ['v2', 'v1']) {
          await drainNodeOf(app, census.pods(tag)[0]);
          await census.until(sides(4, 1));
          await app.restsAt(1, 20);
        }
        expect(census.most('v2')).to.equal(1);
        expect(census.fewestReady('v1')).to.equal(sides(4, 1).v1 - 1);
        await app.approve();
        await app.ended('Promoted');
        await app.expectClean('v2');
        await app.expectNothingLost();
      },
    );
  }

  scenario(
    'partition: it takes the lone stable pod once a second one serves',
    { style: 'partition', steps: [{ replicas: 3, traffic: '50%' }], ownNodes: 4 },
    async (app) => {
      const census = await app.countPods();
      await app.apply([disruptionBudget({ maxUnavailable: 1 })]);
      app.load();
      await app.deploy('v2');
      await app.pausedAt(1);
      await drainNodeOf(app, census.pods('v1')[0]);
      await census.until({ v1: 1, v2: 3 });
      await app.restsAt(1, 50);
      expect([census.fewestReady('v1'), census.most('v2')]).to.deep.equal([1, 3]);
      await app.expectNothingLost();
    },
  );

  inMatrix(scenario)(
    'blueGreen: evictions of the whole serving side at once keep to the budget',
    { style: 'blueGreen', steps: [{ replicas: '100%', traffic: '0%' }], edit: startSlowly },
    async (app) => {
      const census = await app.countPods();
      await app.apply([disruptionBudget({ maxUnavailable: 1 })]);
      app.load();
      await app.deploy('v2');
      await app.pausedAt(1);
      await Promise.all(census.pods('v1').map((pod) => until('the eviction', () => app.evict(pod))));
      await census.until({ v1: 4, v2: 4 });
      expect(census.fewestReady('v1')).to.equal(3);
      await app.expectNothingLost();
    },
  );
});
