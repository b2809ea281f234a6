import { join } from 'node:path';
import { expect } from 'chai';
import { bundleImage } from '../../config/generate/bundle.js';
import { INGRESSES } from '../../src/core/objects/kinds.js';
import { freePort } from '../../src/sandbox/ports.js';
import { until } from '../../src/sandbox/until.js';
import { NAMESPACE, run, TestCluster } from '../support/cluster.js';
import { requireTools } from '../support/sandbox.js';

const SCRIPTS = {
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { namespace: NAMESPACE, name: 'kruise-rollout-configuration' },
  data: { 'lua.traffic.routing.ingress.own': 'return { ["own/weight"] = _VERSION .. ": " .. obj.weight }' },
};

describe("the image's contents, against a cluster", function () {
  this.timeout(180_000);
  const cluster = new TestCluster();

  before(async function () {
    await cluster.startEmpty(await requireTools(this));
  });
  after(() => cluster.sandbox?.stop());

  it('run the controller and its Lua, the uninstall hook, and commands for users', async () => {
    const { sandbox } = cluster;
    const directory = join(sandbox.directory, 'app');
    await bundleImage(directory);
    const main = join(directory, 'dist/cli/main.js');
    const sluice = (...args) => run(process.execPath, [main, ...args, `--kubeconfig=${sandbox.kubeconfig}`]);

    const [webhook, health] = [await freePort(), await freePort()];
    const controller = sandbox.spawn('sluice', process.execPath, [
      main,
      'controller',
      `--kubeconfig=${sandbox.controllerKubeconfig}`,
      `--webhook-url=https://127.0.0.1:${webhook}`,
      '--metrics-bind-address=127.0.0.1:0',
      `--health-probe-bind-address=127.0.0.1:${health}`,
    ]);
    await until('the controller', async () => (await fetch(`http://127.0.0.1:${health}/readyz`)).ok, controller);
    await sandbox.apply([SCRIPTS]);
    const reroute = () => ({ ingress: { name: 'web', classType: 'own' } });
    const app = cluster.app({ provider: 'nginx', proxied: false, reroute });
    await app.install();
    await app.deploy('v2');
    await app.pausedAt(1);
    const [canary] = await app.list(INGRESSES, 'sluice.dev/rollout');
    expect(canary.metadata.annotations).to.include({ 'own/weight': 'Lua 5.1: 50' });

    expect((await sluice('list', '-A')).stdout).to.include(app.namespace);
    const { deployment } = app.manifests;
    const metadata = { namespace: NAMESPACE, name: 'sluice' };
    await sandbox.apply([{ ...deployment, metadata, spec: { ...deployment.spec, replicas: 0 } }]);
    expect((await sluice('retire')).stderr).to.include('releases are in flight');
    await controller.kill('SIGTERM');
    expect(await controller.exited).to.include({ code: 0 });
  });
});
