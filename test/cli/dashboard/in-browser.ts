import { expect } from 'chai';
import { readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import PQueue from 'p-queue';
import { parse, stringify } from 'yaml';
import { startDashboard } from '../../../src/cli/dashboard/server.js';
import { inspect } from '../../../src/cli/inspection/inspect.js';
import { viewOf } from '../../../src/cli/inspection/view.js';
import { statusText } from '../../../src/cli/status/text.js';
import { FINALIZER } from '../../../src/core/api/keys.js';
import { connect } from '../../../src/kube/connect.js';
import { CLI } from '../../../src/sandbox/sluice.js';
import { until } from '../../../src/sandbox/until.js';
import { CHROMIUM, expectInView, useBrowser } from '../../support/browser.js';
import { run } from '../../support/cluster.js';
import { TWO_STEPS } from '../../support/sample.js';
import { freezableRelay } from './relay.js';

const SINCE = /Stale since \d+ \w+ \d\d:\d\d:\d\d/;

const pathOf = (app) => `rollouts/${app.namespace}/web`;
const untilLive = (page) => page.getByText('Live', { exact: true }).waitFor();

async function scrollDown(page) {
  await page.evaluate('scrollTo(0, document.body.scrollHeight)');
  expect(await page.evaluate('scrollY'), 'how far the page scrolls').to.be.above(100);
}

/** The dashboard's tests, for a suite that has a cluster: one of their own would cost more than they do. */
export function dashboardTests(suite, { cluster, scenario, withShortWaits }) {
  const browser = useBrowser(suite);
  const usable = CHROMIUM || process.env.CI === 'true';
  const withBrowser = usable ? scenario : (title) => it.skip(`${title} (no chromium on PATH)`);
  // Scenarios run side by side, and all pages of a browser have one clipboard.
  const clipboard = new PQueue({ concurrency: 1 });
  const stops = [];
  suite.afterAll(() => stops.forEach((stop) => stop()));

  /** Opens a page of a dashboard that runs in this process. */
  async function open(app, path, { client = app.client, ...options } = {}) {
    const invocation = { program: 'sluice' };
    const { url, stop } = await startDashboard(client, { port: 0, namespace: app.namespace, invocation, ...options });
    stops.push(stop);
    const { each, close } = await browser.atEachWidth(url + path);
    return { each, close: () => close().then(stop) };
  }

  const readKubeconfig = () => parse(readFileSync(cluster.sandbox.kubeconfig, 'utf8'));

  function clientWith(name, edit) {
    const config = readKubeconfig();
    edit(config);
    const kubeconfig = join(cluster.sandbox.directory, `${name}.kubeconfig`);
    writeFileSync(kubeconfig, stringify(config));
    const client = connect({ kubeconfig, fieldManager: 'test' });
    stops.push(() => client.close());
    return client;
  }

  withBrowser('copy commands that work once, from any folder', withShortWaits(), async (app) => {
    app.manifests.deployment.metadata.annotations = { 'kubernetes.io/change-cause': '<b>Fix</b> the cart' };
    await app.deploy('v2');
    const flags = [
      '--port=0',
      '-n',
      app.namespace,
      '--kubeconfig',
      relative(cluster.sandbox.directory, cluster.sandbox.kubeconfig),
    ];
    const child = cluster.sandbox.supervisor.spawn('dashboard', process.execPath, [CLI, 'dashboard', ...flags], {
      cwd: cluster.sandbox.directory,
    });
    let url;
    child.onLine((line) => (url ??= /http:\S+/.exec(line)?.[0]));
    await until('the dashboard', () => url, child);
    const { each, close } = await browser.atEachWidth(url + pathOf(app));
    const copy = async (verb) => {
      const command = await each(async (page) => {
        await page.getByRole('button', { name: `Copy sluice ${verb}` }).focus();
        await scrollDown(page);
        const notice = page.getByText(`Copied: sluice ${verb}`);
        await clipboard.add(() => page.keyboard.press('Enter').then(() => expectInView(notice)));
        return (await notice.textContent()).replace('Copied: ', '');
      });
      return () => run('sh', ['-c', `sluice() { "${process.execPath}" "${CLI}" "$@"; }; ${command}`]);
    };

    const approve = await copy('approve');
    expect((await approve()).stdout).to.include('Approved step 1');
    await app.pausedAt(2);
    expect((await approve()).stderr).to.include('is at step 2, not 1');
    await app.command('abort');
    await app.ended('Aborted');
    await each((page) =>
      expectInView(page.getByRole('region', { name: 'Now' }).getByText('web:v2', { exact: true }), { scroll: true }),
    );
    const [{ reason, actors }] = (await app.status()).history;
    const told = ['web:v2', 'at step 2, after', '<b>Fix</b> the cart', reason, actors[0].user];
    await each(async (page) => {
      for (const text of told)
        await expectInView(page.getByRole('region', { name: 'History' }).getByText(text), { scroll: true });
    });
    const status = statusText(viewOf(await inspect(app.client, await app.get('rollout')), {}), Date.now()).join('\n');
    for (const text of told) expect(status.split('Last release:').at(-1)).to.include(text);
    const undo = await copy('undo');
    await app.deploy('v3');
    expect((await undo()).stderr).to.match(/is on revision \w+, not/);

    await child.kill('SIGINT');
    await each(async (page) => {
      await scrollDown(page);
      await expectInView(page.getByText(/Stale since .*The dashboard does not answer/));
    });
    await close();
  });

  withBrowser('keep the focus and show the reason as the list reorders', withShortWaits(), async (app) => {
    const { rollout } = app.manifests;
    const spec = {
      workloadRef: { ...rollout.spec.workloadRef, name: 'absent' },
      strategy: { canary: { steps: [{ replicas: 1 }] } },
    };
    const { each, close } = await open(app, '');
    await each((page) => page.getByRole('link', { name: '/web' }).focus());
    await app.apply([{ ...rollout, metadata: { name: 'api' }, spec }]);
    await each(async (page) => {
      await expectInView(page.getByRole('row').nth(1).getByText('Deployment/absent'));
      expect(await page.evaluate('document.activeElement.textContent')).to.equal(`${app.namespace}/web`);
    });
    await close();
  });

  const steps = [...TWO_STEPS, { replicas: '50%', traffic: '60%' }];
  withBrowser('show skipped steps, and what a deletion waits for', withShortWaits({ steps }), async (app) => {
    const hold = (finalizers) => app.patch('rollout', { metadata: { finalizers } });
    await app.deploy('v2');
    await app.pausedAt(1);
    await app.approve();
    await app.pausedAt(2);
    const { each, close } = await open(app, pathOf(app));
    // With no room for another pod, the promotion stays under way.
    await app.limitPods(3);
    await app.command('promote');
    await each(async (page) => {
      const marks = page.getByRole('region', { name: 'Steps' }).getByRole('img');
      const labels = () => marks.evaluateAll((all) => all.map((mark) => mark.ariaLabel).join());
      await until('the steps to be skipped', async () => (await labels()) === 'done,skipped,skipped');
    });
    await hold([FINALIZER, 'example.com/backup']);
    await app.delete('rollout');
    await each(async (page) => {
      await expectInView(page.getByText('Its deletion waits'));
      expect(await page.getByRole('button', { name: /approve|abort|undo/ }).count()).to.equal(0);
    });
    await close();
    await hold(null);
  });

  withBrowser('say since when the cluster has hung, and recover', withShortWaits(), async (app) => {
    const relay = await freezableRelay(Number(new URL(readKubeconfig().clusters[0].cluster.server).port));
    stops.push(relay.close);
    const client = clientWith(
      'relayed',
      ({ clusters }) => (clusters[0].cluster.server = `https://127.0.0.1:${relay.port}`),
    );
    const { each, close } = await open(app, pathOf(app), { client });
    await each(untilLive);
    relay.freeze();
    await app.deploy('v2');
    await each(async (page) => {
      await scrollDown(page);
      await expectInView(page.getByText(SINCE).filter({ hasText: 'the cluster does not answer' }));
      expect(await page.getByRole('region', { name: 'Pods' }).textContent()).to.include('web:v1');
    });
    relay.thaw();
    await each((page) => page.getByText('Awaiting approval', { exact: true }).waitFor());
    await each(untilLive);
    await close();
  });

  // A suite of its own runs after the scenarios, which need the controller.
  (usable ? describe : describe.skip)('a dashboard', () => {
    let app;
    before(async () => {
      app = cluster.app(withShortWaits());
      await app.install();
    });

    it('says that no controller leads', async () => {
      const renewTime = new Date(Date.now() - 3_600_000).toISOString().replace('Z', '000Z');
      const spec = { holderIdentity: 'one', leaseDurationSeconds: 60, renewTime };
      const lease = { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', metadata: { name: 'sluice' }, spec };
      await app.apply([lease]);
      const { each, close } = await open(app, '', { controllerNamespace: app.namespace });
      await each((page) => expectInView(page.getByText(/^1h\w* ago$/)));
      // A renewal counts by this machine's clock, however wrong the controller's is.
      await app.apply([{ ...lease, spec: { ...spec, renewTime: renewTime.replace('000Z', '001Z') } }]);
      await each(untilLive);
      await close();
    });

    it('says since when the controller has been stopped, to a viewer who may not read the Lease', async () => {
      const apiGroup = 'rbac.authorization.k8s.io';
      const binding = {
        roleRef: { apiGroup, kind: 'ClusterRole', name: 'sluice-view' },
        subjects: [{ kind: 'ServiceAccount', name: 'viewer' }],
      };
      await app.apply([
        { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'viewer' } },
        { apiVersion: `${apiGroup}/v1`, kind: 'RoleBinding', metadata: { name: 'viewer' }, ...binding },
      ]);
      const token = await cluster.tokenOf(app.namespace, 'viewer');
      const client = clientWith('viewer', ({ users }) => (users[0].user = { token }));
      const { each, close } = await open(app, '', { client });
      await each(untilLive);
      await cluster.controller.kill('SIGKILL');
      try {
        await each((page) => expectInView(page.getByText(SINCE).filter({ hasText: 'the controller does not answer' })));
        expect((await app.sluice('status', 'web')).stdout).to.match(/Stale since .*the controller does not answer/);
      } finally {
        await cluster.controller.start();
      }
      await each(untilLive);
      await close();
    });
  });

  return { browser, clipboard, withBrowser };
}
