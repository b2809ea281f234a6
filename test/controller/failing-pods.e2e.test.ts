import { expect } from 'chai';
import { condition } from '../support/app.js';
import { crdsOf } from '../support/crds.js';
import { ONE_POD, SCALABLE_STYLES } from '../support/native-styles.js';
import { inMatrix, useSharedCluster } from '../support/scenarios.js';
import { until } from '../../src/sandbox/until.js';

function enforce(app, level) {
  const metadata = { name: app.namespace, labels: { 'pod-security.kubernetes.io/enforce': level } };
  return app.cluster.sandbox.apply([{ apiVersion: 'v1', kind: 'Namespace', metadata }]);
}

const OBSTACLES = {
  quota: { raise: (app) => app.limitPods(3), lift: (app) => app.limitPods(10), words: 'exceeded quota: web' },
  policy: {
    raise: (app) => enforce(app, 'restricted'),
    lift: (app) => enforce(app, 'privileged'),
    words: 'violates PodSecurity "restricted:latest"',
  },
};

describe('pods that fail or cannot be made', function () {
  const { scenario } = useSharedCluster(this, { crds: crdsOf('traefik') });

  for (const { style } of SCALABLE_STYLES) {
    const options = { style, steps: ONE_POD };

    for (const [what, { raise, lift, words }] of Object.entries(OBSTACLES)) {
      inMatrix(scenario, ['canary quota', 'statefulSet policy'].includes(`${style} ${what}`))(
        `${style}: status has the words of a ${what} that refuses the new pod`,
        options,
        async (app) => {
          await raise(app);
          app.load();
          await app.deploy('v2');
          await app.reach('the cause', ({ message }) => message.includes(words));
          await lift(app);
          expect((await app.pausedAt(1)).message).not.to.include(words);
          await app.expectNothingLost();
        },
      );
    }

    inMatrix(scenario, style === 'partition')(
      `${style}: an evicted pod whose object stays does not hold up a revert`,
      options,
      async (app) => {
        const census = await app.countPods();
        await app.deploy('v2');
        await app.pausedAt(1);
        const [evicted] = census.pods('v2');
        await app.failPod(evicted);
        await until('its replacement', () =>
          census.pods('v2').some((pod) => pod.metadata.uid !== evicted.metadata.uid),
        );
        // Its server ended at once, so the requests that the proxy still sent there are beyond help.
        await app.untilServing({ ratePerSecond: 4 });
        await app.restsAt(1, 20);
        app.load();
        await app.deploy('v1');
        await app.ended('RolledBack');
        await census.until({ v1: 4 });
        await app.expectRoutingAsWritten();
        await app.expectNothingLost();
      },
    );
  }

  inMatrix(scenario)(
    'canary: a promotion that finds the last place of a quota taken by the canary names the quota',
    { replicas: 2, steps: ONE_POD },
    async (app) => {
      await app.limitPods(3);
      app.load();
      await app.deploy('v2');
      await app.pausedAt(1);
      await app.approve();
      await app.reach('the cause', ({ message }) => message.includes(OBSTACLES.quota.words));
      await app.limitPods(10);
      await app.ended('Promoted');
      await app.expectClean('v2');
      await app.expectNothingLost();
    },
  );

  for (const provider of ['httpRoute', 'nginx', 'traefik']) {
    inMatrix(scenario, provider === 'httpRoute')(
      `${provider}: the canary takes the traffic while the last stable pod is gone, and hands it back`,
      { provider, replicas: 1, steps: ONE_POD, ownNodes: 1 },
      async (app) => {
        const census = await app.countPods();
        await app.deploy('v2');
        await app.pausedAt(1);
        await app.nodes.cordon(app.nodes.names[0]);
        await app.failPod(census.pods('v1')[0]);
        const status = await app.restsAt(1, 100);
        expect(condition(status, 'Stalled')).to.include({ status: 'True', reason: 'StableUnavailable' });
        expect(status.message).to.include('node(s) were unschedulable');
        app.load();
        expect(await app.share('v2')).to.equal(100);

        await app.nodes.uncordon(app.nodes.names[0]);
        expect(condition(await app.restsAt(1, 20), 'Stalled').status).to.equal('False');
        expect(await app.share('v2')).to.be.within(15, 25);
        await app.expectNothingLost();
      },
    );
  }
});
