import { copyFileSync, renameSync } from 'node:fs';
import { expect } from 'chai';
import { parseAllDocuments } from 'yaml';
import { App } from '../support/app.js';
import { TestCluster, useClusters } from '../support/cluster.js';
import { TWO_STEPS } from '../support/sample.js';

describe('moving between clusters', function () {
  const [first, second] = useClusters(this, [new TestCluster(), new TestCluster()]);
  const apps = [];
  afterEach(() => Promise.all(apps.map((app) => app.stopLoads())));

  it('detach, export, apply and attach carry a release on from the same step', async () => {
    const [source, target] = [first, second].map((cluster) => new App(cluster, 'shop', { steps: TWO_STEPS }));
    apps.push(source, target);
    await source.install();
    source.load();
    await source.deploy('v2');
    await source.pausedAt(1);
    await source.approve();
    await source.pausedAt(2);
    expect((await source.sluice('export', 'web')).stderr).to.include('is not detached');
    expect((await source.sluice('detach', 'web')).stdout).to.include('detached at step 2');
    const exported = (await source.sluice('export', 'web')).stdout;
    expect(
      parseAllDocuments(exported).map((document) => [document.get('status'), document.getIn(['metadata', 'uid'])]),
    ).to.deep.equal(Array(6).fill([undefined, undefined]));

    await source.delete('rollout', 'Foreground');
    await source.gone();
    await target.createNamespace();
    expect(await second.kubectl(['apply', '--server-side', '-f', '-'], exported)).to.include({ code: 0 });
    expect((await target.sluice('attach', 'web')).stdout).to.include('attached at step 2');
    await target.pausedAt(2);
    expect(await source.share('v2')).to.be.within(45, 55);
    await source.expectNothingLost();

    target.load();
    expect(await target.share('v2')).to.be.within(45, 55);
    await target.approve();
    await target.ended('Promoted');
    expect((await target.get('route')).spec).to.deep.equal(source.original.route.spec);
    expect((await target.get('service')).spec.selector).to.deep.equal({ app: 'web' });
    await target.expectNoCanary();
    await target.expectNothingLost();
    target.expectNoErrorLogged();
  });

  it('the controller follows a changed kubeconfig with no restart', async () => {
    await second.controller.kill('SIGTERM');
    const app = second.app();
    await app.createNamespace();
    // The second cluster's webhooks pointed at the controller that has just stopped.
    await second.kubectl(['delete', 'mutatingwebhookconfigurations,validatingwebhookconfigurations', '--all']);
    await app.apply(Object.values(app.manifests));

    const file = first.sandbox.controllerKubeconfig;
    copyFileSync(second.sandbox.controllerKubeconfig, `${file}.new`);
    renameSync(`${file}.new`, file);
    await app.reach('adoption', ({ phase }) => phase === 'Healthy');
    await app.deploy('v2');
    expect((await app.get('deployment')).spec.paused).to.equal(true);
    await app.pausedAt(1);
  });
});
