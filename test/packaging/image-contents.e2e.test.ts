import { join } from 'node:path';
import { expect } from 'chai';
import { bundleImage } from '../../config/generate/bundle.js';
import { INGRESSES } from '../../src/core/objects/kinds.js';
import { freePort } from '../../src/sandbox/ports.js';
import { CLI } from '../../src/sandbox/sluice.js';
import { until } from '../../src/sandbox/until.js';
import { NAMESPACE, run, TestCluster } from '../support/cluster.js';
import { strategyIn } from '../support/sample.js';
import { requireTools } from '../support/sandbox.js';
import { mockClouds } from '../support/sources/clouds.js';

const SCRIPTS = {
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { namespace: NAMESPACE, name: 'kruise-rollout-configuration' },
  data: { 'lua.traffic.routing.ingress.own': 'return { ["own/weight"] = _VERSION .. ": " .. obj.weight }' },
};

describe("the image's contents, against a cluster", function () {
  this.timeout(180_000);
  const cluster = new TestCluster();

  let main, mocks;

  before(async function () {
    await cluster.startEmpty(await requireTools(this));
    const directory = join(cluster.sandbox.directory, 'app');
    await bundleImage(directory);
    main = join(directory, 'dist/cli/main.js');
  });
  afterEach(() => mocks?.server.stop());
  after(() => cluster.sandbox?.stop());

  async function startController(cli, flags = [], env) {
    const { sandbox } = cluster;
    const [webhook, health] = [await freePort(), await freePort()];
    const args = [
      cli,
      'controller',
      `--kubeconfig=${sandbox.controllerKubeconfig}`,
      `--webhook-url=https://127.0.0.1:${webhook}`,
      '--metrics-bind-address=127.0.0.1:0',
      `--health-probe-bind-address=127.0.0.1:${health}`,
      ...flags,
    ];
    const controller = sandbox.spawn('sluice', process.execPath, args, env);
    const output = [];
    controller.onLine((line) => output.push(line));
    await until('the controller', async () => (await fetch(`http://127.0.0.1:${health}/readyz`)).ok, controller);
    return { controller, output };
  }

  it('run the controller and its Lua, the uninstall hook, and commands for users', async () => {
    const { sandbox } = cluster;
    const sluice = (...args) => run(process.execPath, [main, ...args, `--kubeconfig=${sandbox.kubeconfig}`]);

    const { controller } = await startController(main);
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

  // The two are bundled in different ways, and these sources need every library that is loaded late.
  for (const build of ['the image', 'the npm package']) {
    it(`judge a release by a sources file, as built for ${build}, and tell no credential`, async () => {
      mocks = await mockClouds(cluster.sandbox.supervisor);
      const flags = [`--sources-file=${mocks.sourcesFile}`, '--log-level=debug'];
      const { controller, output } = await startController(build === 'the image' ? main : CLI, flags, mocks.env);
      const check = (source, query, fields) => ({ name: source, source, query, max: 0.5, minPasses: 1, ...fields });
      const flux = 'from(bucket: "{{namespace}}") |> range(start: v.timeRangeStart, stop: v.timeRangeStop) |> max()';
      const checks = [
        check('amazon', 'up'),
        check('google', 'up'),
        check('influx', flux, { failureLimit: 1 }),
        check('echo', 'up', { dryRun: true }),
      ];
      const strategy = { analysis: { intervalSeconds: 1, checks } };
      const app = cluster.app({ proxied: false, replicas: 1, steps: [{ replicas: 1 }], strategy });
      await app.install();
      await app.deploy('v2');
      const paused = await app.pausedAt(1);
      expect(paused.analysis.checks.map(({ value }) => value)).to.deep.equal([0.125, 0.25, 0.375, undefined]);
      const { analysis } = await app.reach('an error', (status) => status.analysis.checks[3].measurement);
      expect(analysis.checks[3].message).to.include('source echo: Prometheus answered 400');

      mocks.fluxValue = 0.75;
      const aborted = await app.ended('Aborted');
      expect(aborted.message).to.include('check influx');
      expect(JSON.stringify([paused, analysis, aborted, await app.events(), output])).not.to.include('s3cret');
      expect(output.join('\n')).to.include('source broken: bearerToken: must be');

      for (const [source, cause] of [
        ['broken', 'source broken is broken'],
        ['private', 'no source "private"'],
      ]) {
        const change = app.change(
          'rollout',
          (rollout) => (strategyIn(rollout).analysis.checks = [check(source, 'up')]),
        );
        expect(await change.then(String, ({ message }) => message)).to.include(cause);
      }
      await controller.kill('SIGTERM');
    });
  }
});
