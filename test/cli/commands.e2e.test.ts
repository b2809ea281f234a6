import { readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { expect } from 'chai';
import { parse, stringify } from 'yaml';
import { requestCheckRun } from '../../src/cli/check/request.js';
import { runChecks } from '../../src/cli/doctor/doctor.js';
import { checkRollouts } from '../../src/cli/doctor/rollouts.js';
import { draftRollout } from '../../src/cli/init/draft.js';
import { act } from '../../src/cli/steer/apply-action.js';
import { restart } from '../../src/cli/steer/restart.js';
import { undo } from '../../src/cli/steer/undo.js';
import { MUTATING } from '../../src/controller/admission/webhooks.js';
import { DETACHED, OVERRIDE } from '../../src/core/api/keys.js';
import { standIn } from '../../src/sandbox/gateway-api.js';
import { CLI } from '../../src/sandbox/sluice.js';
import { until } from '../../src/sandbox/until.js';
import { run, useCluster } from '../support/cluster.js';
import { TWO_STEPS } from '../support/sample.js';
import { sideBySide } from '../support/scenarios.js';
import { dashboardTests } from './dashboard/in-browser.js';

const CRDS = { apiVersion: 'apiextensions.k8s.io/v1', plural: 'customresourcedefinitions' };
const TRAEFIK_CRD = standIn('TraefikService', 'traefikservices', { group: 'traefik.io', versions: ['v1alpha1'] });
const MARKUP = '<img src=x onerror=alert(1)>';

/** No request is sent here, so nothing needs the time that a proxy would. */
function withShortWaits(options, gracePeriodSeconds = 0) {
  const trafficRoutings = [{ service: 'web', gracePeriodSeconds, gateway: { httpRouteName: 'web' } }];
  return { replicas: 2, preStop: 1, steps: TWO_STEPS, ...options, strategy: { trafficRoutings } };
}

function statusOf(url, options) {
  return new Promise((resolve, reject) =>
    request(url, options, (response) => resolve(response.resume().statusCode))
      .on('error', reject)
      .end(),
  );
}

describe("the operator's tools", function () {
  const cluster = useCluster(this);
  before(() => cluster.sandbox.setProxyLag(0));
  const scenario = sideBySide(this, cluster, 6);

  function background(app, ...args) {
    const flags = ['--kubeconfig', cluster.sandbox.kubeconfig, '-n', app.namespace];
    const child = cluster.sandbox.spawn(args[0], process.execPath, [CLI, ...args, ...flags]);
    const lines = [];
    child.onLine((line) => lines.push(line));
    const printed = (text) => until(`"${text}"`, () => lines.some((line) => line.includes(text)));
    return { child, lines, printed };
  }

  async function ok(app, ...args) {
    const { code, stdout, stderr } = await app.sluice(...args);
    expect([code, stderr], args.join(' ')).to.deep.equal([0, '']);
    return stdout;
  }

  /** In this process, since each start of the command costs most of a second. */
  const order = (app, verb, step) => act(app.client, app.name, { verb, step });

  /** Runs as a ServiceAccount that has no right at all. */
  async function asNobody(app) {
    await app.apply([{ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'nobody' } }]);
    const config = parse(readFileSync(cluster.sandbox.kubeconfig, 'utf8'));
    config.users.push({ name: 'nobody', user: { token: await cluster.tokenOf(app.namespace, 'nobody') } });
    const context = { ...config.contexts[0].context, user: 'nobody', namespace: app.namespace };
    config.contexts.push({ name: 'nobody', context });
    const path = join(cluster.sandbox.directory, `${app.namespace}.kubeconfig`);
    writeFileSync(path, stringify(config));
    return (...args) => run(process.execPath, [CLI, ...args, '--kubeconfig', path, '--context', 'nobody']);
  }

  /** Runs as a user who has one role, in the app's namespace. */
  async function asUser(app, user, role) {
    await app.kubectl(['create', 'rolebinding', user, `--clusterrole=${role}`, `--user=${user}`]);
    const config = parse(readFileSync(cluster.sandbox.kubeconfig, 'utf8'));
    config.users[0].user.as = user;
    const path = join(cluster.sandbox.directory, `${user}.kubeconfig`);
    writeFileSync(path, stringify(config));
    return (...args) => run(process.execPath, [CLI, ...args, '--kubeconfig', path, '-n', app.namespace]);
  }

  scenario('follow a release to its end, and undo it', withShortWaits(), async (app) => {
    const watch = background(app, 'status', 'web', '--watch');
    await app.deploy('v2');
    const wait = background(app, 'wait', 'web');
    expect(await ok(app, 'wait', 'web', '--for=approval')).to.include('awaits approval at step 1 of 2');
    expect(await ok(app, 'list', '-A')).to.match(RegExp(`${app.namespace} +web +AwaitingApproval +1/2 +20% `));
    await watch.printed('sluice approve web');
    expect(watch.lines.join('\n')).to.match(/new +\w{10} +1\/1 ready +web:v2\n +stable +\w{10} +2\/2 ready +web:v1/);

    expect(await order(app, 'approve')).to.include('Approved step 1 of 2');
    await app.pausedAt(2);
    await order(app, 'promote');
    expect((await wait.child.exited).code).to.equal(0);
    expect(wait.lines.at(-1)).to.include('was promoted');
    await watch.printed('Finalisation: promotion');
    await watch.child.kill('SIGINT');
    expect((await watch.child.exited).code).to.equal(0);

    expect((await app.sluice('wait', 'web', '--for=approval')).code).to.equal(4);
    await ok(app, 'undo', 'web', '--now');
    await app.ended('Promoted', 'Promoted');
    const { items } = parse(await ok(app, 'history', 'web', '-o', 'yaml'));
    expect(items[1]).to.deep.include({ outcome: 'Promoted', images: ['web:v2'], replaces: items[0].revision });
  });

  scenario('fail a pipeline on a time-out and on an abort', withShortWaits({ style: 'statefulSet' }), async (app) => {
    await app.deploy('v2');
    await app.pausedAt(1);
    expect((await app.sluice('wait', 'web', '--timeout=0')).code).to.equal(3);
    const wait = background(app, 'wait', 'web');
    await wait.printed('Waiting for approval');
    await order(app, 'abort');
    expect((await wait.child.exited).code).to.equal(2);
    await app.ended('Aborted');
    const refused = await app.sluice('approve', 'web');
    expect([refused.code, refused.stderr]).to.match(/^1,error: cannot approve .* is aborted; retry it first\n$/);

    await order(app, 'retry');
    await app.pausedAt(1);
    await undo(app.client, app.name);
    await app.ended('Aborted', 'RolledBack');
  });

  scenario('jump, pause and resume a blue-green release', withShortWaits({ style: 'blueGreen' }), async (app) => {
    await app.deploy('v2');
    await app.pausedAt(1);
    await order(app, 'jump', 2);
    await app.pausedAt(2);
    await ok(app, 'jump', 'web', '1');
    await app.pausedAt(1);
    await ok(app, 'pause', 'web');
    await app.reach('the freeze', ({ waitingFor }) => waitingFor?.reason === 'Paused');
    await order(app, 'resume');
    await app.pausedAt(1);
  });

  for (const style of ['canary', 'statefulSet']) {
    const edit = ({ deployment, rollout }) => {
      deployment.spec.template.spec.containers[0].env = [{ name: 'OLD', value: '1' }];
      rollout.spec.strategy.paused = false;
    };
    scenario(
      `leave the fields of a ${style} workload to the user's next apply`,
      withShortWaits({ style, edit }),
      async (app) => {
        const template = async () => (await app.get('deployment')).spec.template;
        await app.change('deployment', ({ spec }) =>
          Object.assign(spec.template.spec.containers[0], { image: 'web:v2', env: undefined }),
        );
        await app.pausedAt(1);
        await order(app, 'promote');
        await app.ended('Promoted');
        await undo(app.client, app.name, { now: true });
        await app.ended('Promoted', 'Promoted');
        expect((await template()).spec.containers[0]).to.deep.include({
          image: 'web:v1',
          env: [{ name: 'OLD', value: '1' }],
        });

        await app.deploy('v3');
        expect((await template()).spec.containers[0])
          .to.include({ image: 'web:v3' })
          .and.not.have.property('env');
        await app.pausedAt(1);
        await (style === 'canary' ? ok(app, 'restart', 'web') : restart(app.client, app.name));
        await order(app, 'pause');
        const restarted = await template();
        expect(restarted.metadata.annotations).to.have.property('kubectl.kubernetes.io/restartedAt');
        await app.apply([app.manifests.rollout, app.manifests.deployment]);
        expect(await template()).to.deep.equal(restarted);
        expect((await app.get('rollout')).spec.strategy.paused).to.equal(false);
      },
    );
  }

  scenario('explain a missing permission or Rollout in one line', withShortWaits(), async (app) => {
    const nobody = await asNobody(app);
    const { code, stderr } = await nobody('dashboard', '--port=0');
    expect(code).to.equal(1);
    expect(stderr).to.match(
      RegExp(`^error: permission denied: .*cannot list resource "rollouts".*"${app.namespace}"\n$`),
    );
    expect((await app.sluice('status', 'wbe')).stderr).to.equal(
      `error: there is no Rollout wbe in namespace ${app.namespace}\n`,
    );
    const typed = ['status', '--kubeconfig', cluster.sandbox.kubeconfig, '-n', app.namespace, 'w'];
    expect((await run(process.execPath, [CLI, '__complete', ...typed])).stdout).to.equal('web\n:4\n');
  });

  const grouped = ({ rollout }) => (rollout.metadata.labels = { 'sluice.dev/group': 'store' });
  scenario('say what a policy leaves to its approvers', withShortWaits({ edit: grouped }), async (app) => {
    const spec = {
      namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': app.namespace } },
      defaults: { steps: TWO_STEPS },
      approvers: { users: ['ann'] },
      freezes: [{ from: '2000-01-01T00:00:00Z', to: '2200-01-01T00:00:00Z' }],
    };
    await cluster.sandbox.apply([
      { apiVersion: 'sluice.dev/v1', kind: 'RolloutPolicy', metadata: { name: 'strict' }, spec },
    ]);
    await app.change('rollout', (rollout) => delete rollout.spec.strategy.canary.steps);
    await app.deploy('v2');
    await app.reach('the freeze', ({ waitingFor }) => waitingFor?.reason === 'Freeze');
    expect(await ok(app, 'status', 'web')).to.match(/Frozen[^]*from RolloutPolicy\/strict[^]*sluice override web/);
    const checked = await requestCheckRun(app.client, app.name, 60);
    expect(checked).to.have.keys('id', 'queries');
    for (const verb of ['override', 'detach']) {
      const { code, stderr } = await app.sluice(verb, 'web');
      expect([code, stderr]).to.match(RegExp(`^1,error: \\S+ may not ${verb} .*strict leaves that to the user ann`));
    }
    expect((await app.get('rollout')).metadata.annotations ?? {}).not.to.have.any.keys(OVERRIDE, DETACHED);

    const ann = await asUser(app, 'ann', 'sluice-approve');
    expect((await ann('override', '--group', 'store')).stdout).to.include('only if a policy has approvers');
    await app.pausedAt(1);
    expect((await ann('status', 'web')).stdout).to.match(/sluice-view-policies[^]*2 +50% +50%[^]*overridden by ann/);
    const typed = ['abort', '--kubeconfig', cluster.sandbox.kubeconfig, '-n', app.namespace, '--group', ''];
    expect((await run(process.execPath, [CLI, '__complete', ...typed])).stdout).to.equal('store\n:4\n');
    expect(await ok(app, 'list', '--group', 'store')).to.match(/web +AwaitingApproval +1\/2 +20% +store/);
    await order(app, 'abort');
    await app.ended('Aborted');
  });

  const configured = ({ deployment }) =>
    (deployment.spec.template.spec.containers[0].envFrom = [{ configMapRef: { name: 'settings' } }]);
  scenario('note a ConfigMap that an abort would not undo', withShortWaits({ edit: configured }), async (app) => {
    const note = 'ConfigMap/settings has a fixed name';
    expect((await draftRollout(app.client, app.namespace, 'deploy/web')).notes.join()).to.include(`Note: ${note}`);
    const found = await checkRollouts({ client: app.client, namespace: app.namespace });
    expect(found.map(({ result }) => result)).to.deep.equal(['ok', 'note']);
    expect(found[1].message).to.include(note);
  });

  scenario('draft a Rollout that the controller accepts', withShortWaits(), async (app) => {
    await app.delete('rollout');
    await app.gone();
    await app.apply([parse(await ok(app, 'init', 'deploy/web'))]);
    await app.reach('adoption', ({ phase, waitingFor }) => phase === 'Healthy' && !waitingFor);

    if (!(await app.client.discover('traefik.io/v1alpha1', 'TraefikService')))
      await cluster.sandbox.apply([TRAEFIK_CRD]);
    const named = (apiVersion, kind, name, spec) => ({ apiVersion, kind, metadata: { name }, spec });
    const ingress = (name, ingressClassName, service) => {
      const paths = [{ path: '/', pathType: 'Prefix', backend: { service: { name: service, port: { number: 80 } } } }];
      return named('networking.k8s.io/v1', 'Ingress', name, {
        ingressClassName,
        rules: [{ host: `${name}.example`, http: { paths } }],
      });
    };
    const grpc = (name, backend) =>
      named('gateway.networking.k8s.io/v1', 'GRPCRoute', name, { rules: [{ backendRefs: [backend] }] });
    await app.apply([
      grpc('rpc', { name: 'web', port: 80 }),
      grpc('abroad', { name: 'web', port: 80, namespace: 'other' }),
      ingress('front', 'nginx', 'web'),
      ingress('odd', 'haproxy', 'web'),
      ingress('unrelated', 'nginx', 'shop'),
      named('traefik.io/v1alpha1', 'TraefikService', 'split', { weighted: { services: [{ name: 'web', port: 80 }] } }),
    ]);
    const { rollout, notes } = await draftRollout(app.client, app.namespace, 'deployment.apps/web');
    expect(notes.flatMap((note) => /^(\S+) leads to Service\/web/.exec(note)?.[1] ?? [])).to.deep.equal([
      ...['HTTPRoute/web', 'GRPCRoute/rpc', 'Ingress/front', 'Ingress/odd', 'TraefikService/split'],
    ]);
    expect(notes.join('\n')).to.include('left out: its class "haproxy"').and.include('already managed by Rollout web');
    await app.apply([rollout]);
    expect(rollout.spec.strategy.canary.trafficRoutings).to.have.length(4);
    await app.reach(
      'its routes to be found',
      ({ observedGeneration, waitingFor }) => observedGeneration === 2 && !waitingFor,
    );
  });

  const marked = { replicas: 1, matches: [{ headers: [{ name: 'x-canary', value: MARKUP }] }] };
  const { browser, clipboard, withBrowser } = dashboardTests(this, { cluster, scenario, withShortWaits });
  withBrowser('show a release live in a browser', withShortWaits({ steps: [TWO_STEPS[0], marked] }, 5), async (app) => {
    await app.deploy('v2');
    const dashboard = background(app, 'dashboard', '--port=0');
    const page = await browser.newPage({ colorScheme: 'light' });
    try {
      await dashboard.printed('http://');
      const [url] = /http:\S+/.exec(dashboard.lines[0]);
      expect(await statusOf(url, { headers: { host: 'localhost.example' } })).to.equal(403);
      expect(await statusOf(url, { method: 'POST' })).to.equal(405);
      expect(await statusOf(`${url}rollouts/${app.namespace}/none`, {})).to.equal(404);

      const [origins, errors] = [new Set(), []];
      page.on('request', (each) => origins.add(new URL(each.url()).origin));
      page.on('pageerror', (error) => errors.push(error.message));
      page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
      const keys = async (...all) => {
        for (const key of all) await page.keyboard.press(key);
      };
      await page.goto(url);
      await keys('Tab', 'Tab', 'Enter');
      await page.getByText('Awaiting approval', { exact: true }).waitFor();
      const steps = page.getByRole('region', { name: 'Steps' });
      expect(await steps.textContent()).to.include(MARKUP);

      await keys('Tab', 'Tab');
      // The focus has to survive an update.
      const clock = steps.locator('[aria-current=step] .clock');
      const shown = await clock.textContent();
      await until('the clock to tick', async () => (await clock.textContent()) !== shown);
      const copied = await clipboard.add(async () => {
        await keys('Enter');
        await page.getByText('Copied').waitFor();
        return page.evaluate('navigator.clipboard.readText()');
      });
      const { stdout, stderr } = await run(process.execPath, [CLI, ...copied.split(' ').slice(1)]);
      expect(stdout, `${copied}: ${stderr}`).to.include('Approved step 1');

      await page.getByRole('img', { name: 'Canary weight over time: 0%, 20%, 0%' }).waitFor();
      await app.command('abort');
      const current = page.getByRole('region', { name: 'Finalisation' }).locator('[aria-current=step]');
      // Less than the whole period, so the page counts down.
      await current
        .filter({ hasText: 'Restore the route' })
        .getByText(/\b[1-4]s left/)
        .waitFor();

      const background = () => page.evaluate('getComputedStyle(document.body).backgroundColor');
      const light = await background();
      await page.emulateMedia({ colorScheme: 'dark' });
      expect(await background()).not.to.equal(light);
      expect([...origins, ...errors]).to.deep.equal([new URL(url).origin]);

      await dashboard.child.kill('SIGINT');
      expect((await dashboard.child.exited).code).to.equal(0);
      await page.getByText('The dashboard does not answer').waitFor();
    } finally {
      await page.close();
    }
  });

  // Last, because it breaks the cluster.
  describe('doctor', () => {
    let app;
    const diagnose = async (subject) => {
      const lines = await runChecks({
        client: cluster.client,
        namespace: app.namespace,
        controllerNamespace: 'sluice-system',
      });
      return lines
        .filter((line) => line.subject.startsWith(subject))
        .map(({ result, message }) => `${result}: ${message}`)
        .join();
    };
    const lease = (renewed) => ({
      apiVersion: 'coordination.k8s.io/v1',
      kind: 'Lease',
      metadata: { namespace: 'sluice-system', name: 'sluice' },
      spec: {
        holderIdentity: 'one',
        leaseDurationSeconds: 60,
        renewTime: new Date(renewed).toISOString().replace('Z', '000Z'),
      },
    });

    before(async () => {
      app = cluster.app(withShortWaits());
      await app.createNamespace();
      await app.apply(Object.values(app.manifests));
      await app.reach('adoption', ({ phase }) => phase === 'Healthy');
      await cluster.sandbox.apply([lease(Date.now())]);
    });

    it('finds nothing wrong with a sound install', async () => {
      const { checks } = JSON.parse(await ok(app, 'doctor', '-o=json'));
      expect(
        checks.map(({ result }) => result),
        JSON.stringify(checks),
      ).to.deep.equal(Array(8).fill('ok'));
    });

    it('skips what the user may not check, and names the rights that they lack', async () => {
      const { code, stdout } = await (await asNobody(app))('doctor');
      expect(code).to.equal(0);
      expect(stdout)
        .to.match(/^skipped +Webhooks .*forbidden/m)
        .and.match(/^warning +Your rights .*patch rollouts\/status/m);
    });

    it('warns of a controller that may not make a ReplicaSet where owner references are enforced', async () => {
      const role = JSON.parse((await cluster.kubectl(['get', 'clusterrole', 'sluice-releases', '-o=json'])).stdout);
      const rules = role.rules.filter(({ resources }) => !resources.includes('deployments/finalizers'));
      await cluster.kubectl(['patch', 'clusterrole', 'sluice-releases', `--patch=${JSON.stringify({ rules })}`]);
      await until('the warning', async () =>
        /^warning: .*update deployments\/finalizers; .*OpenShift/.test(await diagnose('Controller')),
      );
    });

    it('finds a silent webhook, and a missing route that the controller has not seen', async () => {
      await cluster.controller.kill('SIGKILL');
      await app.delete('route');
      const { code, stdout } = await app.sluice('doctor');
      expect(code).to.equal(2);
      expect(stdout)
        .to.match(/^failed +Webhooks .*connection refused/m)
        .and.match(/^failed +Rollout .*HTTPRoute\/web does not exist/m);
    });

    it('finds leftovers, a lapsed Lease, an old CRD, missing rights and a missing webhook', async () => {
      const annotations = { 'rollouts.kruise.io/in-progressing': '{"rolloutName":"old"}' };
      const { deployment } = app.manifests;
      await app.apply([
        { ...deployment, metadata: { name: 'left', annotations }, spec: { ...deployment.spec, replicas: 0 } },
      ]);
      expect(await diagnose('Leftovers')).to.match(/^failed: Rollout old is gone, and left Deployment\/left/);

      await cluster.sandbox.apply([lease(Date.now() - 120_000)]);
      expect(await diagnose('Leader')).to.match(/^failed: one last renewed .* 2m/);

      const unconverted = { spec: { conversion: { strategy: 'None', webhook: null } } };
      await cluster.client.patch(CRDS, { name: 'rollouts.rollouts.kruise.io' }, { type: 'merge', body: unconverted });
      expect(await diagnose('CRD')).to.match(/^failed: a v1alpha1 Rollout would be stored unconverted/);
      await cluster.kubectl(['delete', 'crd', 'trafficroutings.rollouts.kruise.io']);
      expect(await diagnose('CRD')).to.match(/^failed: trafficroutings.rollouts.kruise.io is missing/);

      const body = [
        { op: 'remove', path: '/spec/versions/0/schema/openAPIV3Schema/properties/status/properties/history' },
      ];
      await cluster.client.patch(CRDS, { name: 'rollouts.rollouts.kruise.io' }, { type: 'json', body });
      expect(await diagnose('CRD')).to.match(/^failed: the API server would drop status.history;/);

      // The API server's own caches follow these two a moment later.
      await cluster.kubectl(['delete', 'clusterrolebindings', '--selector=app.kubernetes.io/name=sluice']);
      await until('the rights to be missed', async () => /^failed: .*list rollouts/.test(await diagnose('Controller')));
      await cluster.client.delete(MUTATING, { name: 'sluice' });
      await cluster.kubectl(['delete', 'validatingwebhookconfiguration', 'sluice']);
      await until('the webhooks to be missed', async () =>
        /^failed: none is registered/.test(await diagnose('Webhooks')),
      );
    });
  });
});
