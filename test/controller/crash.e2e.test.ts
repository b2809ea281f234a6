import { expect } from 'chai';
import { LAG_MS, useCluster } from '../support/cluster.js';
import { expectFullPeriod, finalisationTimes } from '../support/finalisation.js';

describe('grace periods', function () {
  const cluster = useCluster(this);
  let app;
  afterEach(() => app?.stopLoads());

  it('run in full after a SIGKILL inside each, and no request is lost', async () => {
    app = cluster.app();
    await app.install();
    app.load();
    await app.deploy('v2');
    await app.pausedAt(1);
    const approvedAt = Date.now();
    await app.approve();

    const firstReadAt = [];
    for (const step of ['RestoreStableService', 'FinalisingStepRouteTrafficToStable', 'RemoveCanaryService']) {
      await app.inGracePeriodOf(step);
      await cluster.controller.kill('SIGKILL');
      expect((await app.status()).canaryStatus.finalisingStep, 'where it was killed').to.equal(step);
      const killedAt = Date.now();
      await cluster.controller.start();
      const lists = cluster.sandbox
        .auditLog()
        .filter(({ verb, resource }) => verb === 'list' && resource === 'rollouts');
      firstReadAt.push(lists.find(({ receivedAt }) => receivedAt > killedAt).receivedAt);
    }
    await app.ended('Promoted');
    await app.expectClean('v2');
    await app.expectNothingLost();

    const { workload, canaryService, canaryPods } = finalisationTimes(app, approvedAt);
    expectFullPeriod(firstReadAt[0], workload.first, "the stable Service's period, from the restart");
    expectFullPeriod(firstReadAt[1], canaryService.first, "the route's period, from the restart");
    expectFullPeriod(firstReadAt[2], canaryPods.first, "the canary Service's period, from the restart");
  });

  it('are what saves the requests: a proxy later than the period does lose some', async () => {
    app = cluster.app();
    await app.install();
    app.load();
    await app.deploy('v2');
    await app.pausedAt(1);
    cluster.sandbox.setProxyLag(8 * LAG_MS);
    await app.approve();
    await app.ended('Promoted');
    expect(await app.lost()).not.to.have.length(0);
  });
});
