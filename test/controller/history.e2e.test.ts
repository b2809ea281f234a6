import { expect } from 'chai';
import { PODS, REPLICA_SETS } from '../../src/core/objects/kinds.js';
import { until } from '../../src/sandbox/until.js';
import { ONE_POD, SCALABLE_STYLES } from '../support/native-styles.js';
import { inMatrix, useSharedCluster } from '../support/scenarios.js';

const BYPASS = 'sluice.dev/bypass';
const EVERY_POD = [{ replicas: 4 }];

async function succeed(app, ...args) {
  const { code, stderr } = await app.kubectl(args);
  expect(code, stderr).to.equal(0);
}

/** How often the API server has asked the webhook that keeps `status.currentRevision`. */
async function revisionReviews({ controller }) {
  const text = await (await fetch(`http://127.0.0.1:${controller.ports.metrics}/metrics`)).text();
  const counts = [...text.matchAll(/^sluice_\w+_count\{.*keep-revision.*\} (\d+)$/gm)];
  return counts.reduce((sum, [, count]) => sum + Number(count), 0);
}

describe("what Kubernetes does with a workload's revisions", function () {
  const { cluster, scenario } = useSharedCluster(this);

  scenario(
    'partition: with revisionHistoryLimit 0, an abort brings back the revision that a step has emptied',
    { style: 'partition', steps: EVERY_POD, edit: ({ deployment }) => (deployment.spec.revisionHistoryLimit = 0) },
    async (app) => {
      const census = await app.countPods();
      app.load();
      await app.deploy('v2');
      await app.pausedAt(1);
      await app.untilPodsRun('v2');
      await app.command('abort');
      await app.ended('Aborted');
      await census.until({ v1: 4 });
      await app.deploy('v1');
      await app.reach('the hold to go', ({ phase }) => phase === 'Healthy');
      await app.expectClean('v1');
      await app.expectNothingLost();
    },
  );

  scenario(
    'statefulSet: an abort brings back the revision that no pod has, and its controller rests meanwhile',
    { style: 'statefulSet', replicas: 2, steps: [{ replicas: 2 }] },
    async (app) => {
      const census = await app.countPods();
      app.load();
      await app.deploy('v2');
      await app.pausedAt(1);
      await until('its status', async () => (await app.get('deployment')).status.availableReplicas === 2);
      const [before, reviews] = [await app.get('deployment'), await revisionReviews(cluster)];
      expect(before.status.currentRevision).to.equal(app.original.deployment.status.currentRevision);
      expect(await app.share('v2', { ratePerSecond: 50 })).to.equal(100);
      expect((await app.get('deployment')).metadata.resourceVersion).to.equal(before.metadata.resourceVersion);
      // The other scenarios' StatefulSets count too. A loop would make hundreds.
      expect(reviews).to.be.above(0);
      expect((await revisionReviews(cluster)) - reviews).to.be.below(20);
      await app.command('abort');
      await app.ended('Aborted');
      await census.until({ v1: 2 });
      await app.expectNothingLost();
    },
  );

  inMatrix(scenario)(
    'canary: status follows the pods through a restart of the namespace',
    { steps: ONE_POD },
    async (app) => {
      const census = await app.countPods();
      app.load();
      await app.deploy('v2');
      await app.pausedAt(1);
      // More than once, since the ReplicaSet whose name sorts first may happen to be the right one.
      for (let restarts = 0; restarts < 3; restarts++) {
        const [old] = census.pods('v2');
        // kubectl refuses the held Deployment, which is paused, and restarts the canary's.
        expect((await app.kubectl(['rollout', 'restart', 'deployment'])).stdout).to.include('restarted');
        await app.untilObjects('the restart', PODS, (all) =>
          all.every(({ metadata }) => metadata.uid !== old.metadata.uid),
        );
        await census.until({ v1: 4, v2: 1 });
        const hash = census.pods('v2')[0].metadata.labels['pod-template-hash'];
        await app.reach('its hash', ({ canaryStatus }) => canaryStatus.podTemplateHash === hash);
      }
      await app.restsAt(1, 20);
      await app.approve();
      await app.ended('Promoted');
      await app.expectClean('v2');
      await app.expectNothingLost();
    },
  );

  for (const { style } of SCALABLE_STYLES.filter(({ kind }) => kind === 'Deployment')) {
    inMatrix(scenario, style === 'canary')(
      `${style}: a bypass that was removed does not come back with kubectl rollout undo`,
      { style, steps: ONE_POD },
      async (app) => {
        const census = await app.countPods();
        app.load();
        await succeed(app, 'annotate', 'deployment/web', `${BYPASS}=true`);
        await app.untilObjects('the copy', REPLICA_SETS, ([{ metadata }]) => metadata.annotations[BYPASS]);
        await succeed(app, 'annotate', 'deployment/web', `${BYPASS}-`);
        await app.deploy('v2');
        await app.pausedAt(1);
        await app.approve();
        await app.ended('Promoted');
        await census.until({ v2: 4 });
        census.restart();
        await succeed(app, 'rollout', 'undo', 'deployment/web');
        expect((await app.get('deployment')).metadata.annotations).not.to.have.property(BYPASS);
        await app.restsAt(1, 20);
        expect(census.most('v1')).to.equal(1);
        await app.expectNothingLost();
      },
    );
  }
});
