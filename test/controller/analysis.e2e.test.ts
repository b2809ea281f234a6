import { expect } from 'chai';
import { releaseDashboard } from '../../config/generate/dashboards.js';
import { queryPrometheus } from '../../src/controller/external/prometheus.js';
import { readChecks } from '../../src/controller/external/read-checks.js';
import { resolve } from '../../src/core/analysis/checks.js';
import { BUILT_IN_PRESETS } from '../../src/core/analysis/presets.js';
import { filledIn } from '../../src/core/analysis/reading.js';
import { PROMQL } from '../../src/core/analysis/source.js';
import { SERVICES } from '../../src/core/objects/kinds.js';
import { freePort } from '../../src/sandbox/ports.js';
import { readConfig } from '../../src/sandbox/sluice.js';
import { PROMETHEUS } from '../../src/sandbox/tools.js';
import { until } from '../../src/sandbox/until.js';
import { condition } from '../support/app.js';
import { NAMESPACE, TestCluster } from '../support/cluster.js';
import { Prometheus } from '../support/install/prometheus.js';
import { hasProgram } from '../support/programs.js';
import { mockProxyMetrics, PROXIES } from '../support/proxy-metrics.js';
import { Receiver } from '../support/receiver.js';
import { strategyIn } from '../support/sample.js';
import { requireToolSet, requireTools } from '../support/sandbox.js';
import { behaviour } from '../support/sandbox/batch-job.js';
import { restartablePrometheus } from '../support/sandbox/restartable.js';
import { startVictoriaMetrics } from '../support/sandbox/victoria-metrics.js';
import { sideBySide } from '../support/scenarios.js';

const SAMPLE = strategyIn(readConfig('samples/analysis.yaml').at(-1)).analysis;
const STEP = { replicas: 1, traffic: '50%' };
const NO_PAUSE = [{ ...STEP, pause: { duration: 0 } }];
const failing = (rate) => behaviour({ 'error-rate': rate });
const checks = (...list) => ({ analysis: { intervalSeconds: 2, checks: list } });
const byPods = (label) => ({
  requests: `http_requests_total{namespace="{{namespace}}",${label}="{{revision}}"}`,
  errors: `http_requests_total{namespace="{{namespace}}",${label}="{{revision}}",code=~"5.."}`,
});
const checkOf = (status, index = 0) => status.analysis?.checks[index] ?? {};
const threshold = (query) => ({ kind: 'threshold', query });

/** Reads the checks over the four seconds up to `end`, as the controller would. */
function readFrom(url, list, end = Date.now()) {
  const query = (...request) =>
    queryPrometheus({ prometheusUrl: new URL(url) }, ...request, new AbortController().signal);
  return readChecks(query, { checks: list, start: end - 4000, end });
}

/** Resolves to the end of a window that the server has stored whole. */
async function storedWindow(url) {
  const valueOf = async (query) => (await readFrom(url, [threshold(query)]))[0].value;
  await until('enough samples', async () => (await valueOf('mock_scrapes_total')) > 8);
  const end = Date.now();
  await until('later samples', async () => (await valueOf('timestamp(mock_scrapes_total)')) > end / 1000 + 1);
  return end;
}

/** `urlOf` gives a server that scrapes a `mockProxyMetrics` of its own. */
function itReadsEveryPreset(urlOf) {
  let end;
  for (const { title, preset, namespace } of PROXIES) {
    it(`tells the sides apart with the presets for ${title}, in a mock of its metrics`, async () => {
      end ??= await storedWindow(urlOf());
      const sides = { canary: { namespace, service: 'web-canary' }, stable: { namespace, service: 'web' } };
      const list = ['errors', 'latency', 'slow'].map((what) =>
        filledIn(resolve({ preset: `${preset}-${what}`, seconds: 0.5 }, BUILT_IN_PRESETS), PROMQL, sides, 5),
      );
      const [errors, latency, slow] = await readFrom(urlOf(), list, end);
      expect(errors.kind, errors.detail).to.equal('counts');
      const { canary, stable } = errors;
      expect([canary.errors / canary.requests, stable.errors / stable.requests]).to.deep.equal([0.2, 0.01]);
      expect(latency.value).to.be.closeTo(0.495, 1e-6);
      expect([slow.canary, slow.stable].map(({ errors, requests }) => errors / requests)).to.deep.equal([0, 1]);
    });
  }
}

/** The causes of a syntax error, of two series, and of a join on two series. */
async function errorsFrom(url) {
  const series = (value) => `label_replace(vector(1), "customer", "${value}", "", "")`;
  const several = `(${series('a')} or ${series('b')})`;
  const readings = await readFrom(url, ['sum(', several, `vector(1) * on() ${several}`].map(threshold));
  return readings.map(({ detail }) => detail);
}
const SEVERAL_SERIES = [
  'the query gives 2 series, not one',
  'Prometheus answered 422: several series match where the query needs one',
];

/** By `code`, the calls that Traefik has counted for the app's stable Service. */
async function grpcCounts(app) {
  const text = await (await fetch(`http://127.0.0.1:${app.cluster.sandbox.proxyMetricsPort}/metrics`)).text();
  const lines = new RegExp(`^traefik_service_requests_total{code="(\\d+)".*"${app.namespace}-web-\\d.* (\\d+)$`, 'gm');
  return Object.fromEntries([...text.matchAll(lines)].map(([, code, count]) => [code, Number(count)]));
}

describe('analysis, hooks and notifications, with a real Prometheus', function () {
  this.timeout(180_000);
  const cluster = new TestCluster();
  const receivers = [];
  let prometheus, scraper, chat, programs;

  before(async function () {
    programs = await requireToolSet(this, PROMETHEUS);
    await cluster.startEmpty(await requireTools(this));
    prometheus = await restartablePrometheus(cluster.sandbox, programs.prometheus);
    receivers.push((chat = await Receiver.start()));
    chat.answer = ({ path }) => (path === '/dead' ? undefined : [200]);
    await cluster.startController([`--prometheus-url=${prometheus.url}`, `--allowed-hosts=127.0.0.1:${chat.port}`]);
    scraper = await Prometheus.start(cluster.sandbox, programs.prometheus, { groups: [] });
    const proxies = await mockProxyMetrics();
    receivers.push(proxies);
    scraper.scrape([cluster.controller.ports.metrics, proxies.port].map((port) => `127.0.0.1:${port}`));
  });
  after(async () => {
    for (const receiver of receivers) receiver.stop();
    await cluster.sandbox?.stop();
  });

  const configure = (app, fields) => app.change('rollout', (rollout) => Object.assign(strategyIn(rollout), fields));

  /** A Service in the app's namespace. Cluster IPs are loopback here, so the test can listen on it. */
  async function hookService(app) {
    const port = await freePort();
    const service = { selector: { app: 'hook' }, ports: [{ port }] };
    await app.apply([{ apiVersion: 'v1', kind: 'Service', metadata: { name: 'hook' }, spec: service }]);
    const { spec } = await app.client.get(SERVICES, { namespace: app.namespace, name: 'hook' });
    const receiver = await Receiver.start({ host: spec.clusterIP, port });
    receivers.push(receiver);
    return [receiver, `http://hook.${app.namespace}.svc:${port}`];
  }

  /** One scenario stops Prometheus. It waits for these first. */
  const verdicts = [];
  function release(app, annotations) {
    const judged = ({ position, history }) => position?.exit ?? history;
    verdicts.push(app.deploy('v2', annotations).then(() => app.reach('the verdict', judged)));
    return verdicts.at(-1);
  }

  const scenario = sideBySide(this, cluster, 8);

  // The step waits for approval, so the canary cannot get away before the evidence is in, however the dice fall.
  scenario(
    'aborts a canary that fails 10% of requests by the comparison alone, and tells people',
    { replicas: 2, steps: [STEP], strategy: checks({ preset: 'traefik-errors' }) },
    async (app) => {
      const notifications = [
        { name: 'dead', url: `${chat.url}/dead` },
        { name: 'chat', url: `${chat.url}/aborts`, events: ['Started', 'Aborted'] },
      ];
      await configure(app, { notifications });
      const load = app.load({ ratePerSecond: 60 });
      await release(app, failing(0.1));
      const status = await app.ended('Aborted');

      const why = /web:v2 failed [\d.]+% of \d+ requests, against 0% on stable \(check traefik-errors\)/;
      expect(status.message).to.match(why);
      expect(checkOf(status)).to.deep.include({ verdict: 'Failed', threshold: { max: 100 } });
      expect(checkOf(status).value).to.be.at.least(100);
      expect(checkOf(status).query).to.include(`${app.namespace}-web-canary-`);
      expect((await app.events()).find(({ reason }) => reason === 'Aborting').message).to.match(why);
      expect(chat.json('/aborts').map(({ event }) => event)).to.deep.equal(['Started', 'Aborted']);
      expect(chat.json('/aborts')[1].message).to.match(why);
      expect(chat.json('/dead')).not.to.have.length(0);
      await app.expectRoutingAsWritten();
      await app.expectNoCanary();
      expect((await load.stop()).filter(({ status, body }) => status !== 200 && body !== 'v2')).to.deep.equal([]);
      expect(await app.share('v1')).to.equal(100);

      const queries = releaseDashboard()
        .panels.flatMap(({ targets = [] }) => targets.map(({ expr }) => expr))
        .filter((query) => query.includes('sluice_rollout_check_'));
      expect(queries).to.have.length(4);
      for (const query of queries) {
        const filled = query.replace('$namespace', app.namespace).replace('$rollout', 'web');
        expect(await scraper.ever(filled), query).not.to.have.length(0);
      }
    },
  );

  // With equal rates, each likelihood ratio to the power 2.5 is still a supermartingale at a tolerated ratio of 3,
  // so by Ville's inequality the chance of a false alarm is at most 100^-2.5, or one in 100,000.
  scenario(
    'promotes a healthy canary while both sides fail 5%',
    {
      replicas: 2,
      steps: NO_PAUSE,
      strategy: checks(
        { name: 'pods', compare: { ...byPods('pod_template_hash'), toleratedRatio: 3 } },
        { preset: 'traefik-slow', seconds: 1.2 },
        { name: 'never', query: 'vector(1)', max: 0, failureLimit: 0, dryRun: true },
      ),
      edit: ({ deployment }) => (deployment.spec.template.metadata.annotations = failing(0.05)),
    },
    async (app) => {
      app.load({ ratePerSecond: 100 });
      await release(app, failing(0.05));
      const status = await app.ended('Promoted');
      const { canary, stable } = checkOf(status);
      expect(status.analysis.checks.map(({ verdict }) => verdict)).to.deep.equal(['Passed', 'Passed', 'Failed']);
      expect(status.history[0].dryRuns[0]).to.include({ check: 'never', wouldHave: 'Failed' });
      expect(canary.requests).to.be.at.least(200);
      expect(canary.errors + stable.errors).to.be.above(0);
      expect((canary.errors + stable.errors) / (canary.requests + stable.requests)).to.be.below(0.15);
      await app.expectClean('v2');
    },
  );

  scenario(
    'aborts a canary that is slow and has no errors, and finds a misspelt metric on request',
    {
      replicas: 2,
      steps: [STEP],
      strategy: checks({ preset: 'traefik-errors' }, { preset: 'traefik-slow', seconds: 1.2 }),
    },
    async (app) => {
      app.load({ ratePerSecond: 20 });
      const checked = release(app, behaviour({ 'delay-seconds': 1.3 })).then(async () => {
        const good = await app.sluice('check', 'web');
        await configure(
          app,
          checks({ name: 'typo', query: 'sum(http_requets_total{namespace="{{namespace}}"})', max: 1 }),
        );
        return [good, await app.sluice('check', 'web', '-o', 'json')];
      });
      verdicts.push(checked);
      const [good, typo] = await checked;
      expect(good.code, good.stdout).to.equal(0);
      expect(good.stdout).to.match(
        new RegExp(`traefik-slow\\n.*_bucket.*${app.namespace}-web-[^c].*le="1.2".*\\n  = [1-9]`),
      );
      expect(typo.code).to.equal(2);
      expect(JSON.parse(typo.stdout).queries).to.deep.equal([
        {
          check: 'typo',
          query: `sum(http_requets_total{namespace="${app.namespace}"})`,
          error: 'no data: the query gives no series',
        },
      ]);
      expect((await app.ended('Aborted')).message).to.match(
        /^web:v2 was too slow for 100% of \d+ requests, against 0% on stable \(check traefik-slow\)/,
      );
      await app.expectNothingLost();
    },
  );

  scenario(
    "aborts a StatefulSet's partition by its pods' counters",
    {
      style: 'statefulSet',
      replicas: 2,
      steps: [STEP],
      strategy: checks({ name: 'pods', compare: byPods('controller_revision_hash') }),
    },
    async (app) => {
      app.load({ ratePerSecond: 20 });
      await release(app, failing(1));
      expect((await app.ended('Aborted')).message).to.match(/^web:v2 failed 100% of .*\(check pods\)/);
    },
  );

  scenario(
    'aborts a gRPC canary that fails its calls, and takes no success for a failure',
    { provider: 'grpcRoute', replicas: 1, steps: [STEP], strategy: checks({ preset: 'traefik-errors' }) },
    async (app) => {
      const load = app.load({ ratePerSecond: 20 });
      await release(app, failing(1));
      expect((await app.ended('Aborted')).message).to.match(
        /^web:v2 failed 100% of \d+ requests, against 0% on stable/,
      );
      const outcomes = (await load.stop()).map(({ status }) => status);
      expect([...new Set(outcomes)]).to.have.members([200, 13]);

      // What the preset and its warning rest on: only a status in the headers is counted as itself.
      const CALLS = [
        [{}, 200, '2'],
        ...[2, 4, 12, 13, 14, 15].map((status) => [{ 'x-fail': `${status}` }, status, `${status}`]),
        [{ 'x-fail-late': '13' }, 13, '2'],
      ];
      for (const [headers, status, code] of CALLS) {
        const before = await grpcCounts(app);
        const probe = app.probe({ headers });
        await until('a call', () => probe.samples.length > 0);
        const calls = await probe.stop();
        expect(calls.map((call) => call.status)).to.deep.equal(calls.map(() => status));
        const total = (before[code] ?? 0) + calls.length;
        await until(
          `${JSON.stringify(headers)} to count as ${code}`,
          async () => (await grpcCounts(app))[code] === total,
        );
      }
    },
  );

  scenario('calls hooks with a token, and holds the finalizer until Cleanup succeeds', { replicas: 2 }, async (app) => {
    const [receiver, url] = await hookService(app);
    const hooks = ['BeforeRelease', 'BeforeStep', 'Cleanup'].map((when) => ({
      name: when.toLowerCase(),
      when,
      url,
      secretName: 'hook',
    }));
    await configure(app, { hooks });
    await app.deploy('v2');
    const says = (text) => app.reach(text, ({ message }) => message.includes(text));

    await says('no permission to get Secret/hook');
    const rbac = { apiVersion: 'rbac.authorization.k8s.io/v1', metadata: { name: 'hook' } };
    const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'hook' }, stringData: { token: 't0ken' } };
    await app.apply([
      { ...secret, metadata: { name: 'hook', labels: { 'sluice.dev/hook-secret': 'true' } } },
      {
        ...rbac,
        kind: 'Role',
        rules: [{ apiGroups: [''], resources: ['secrets'], resourceNames: ['hook'], verbs: ['get'] }],
      },
      {
        ...rbac,
        kind: 'RoleBinding',
        roleRef: { kind: 'Role', name: 'hook' },
        subjects: [{ kind: 'ServiceAccount', name: 'sluice', namespace: NAMESPACE }],
      },
    ]);
    await app.pausedAt(1);
    expect(receiver.requests.map(({ headers }) => headers.authorization)).to.deep.equal(Array(2).fill('Bearer t0ken'));

    receiver.answer = () => [503, 'private words'];
    await app.delete('rollout');
    const status = await says('Cleanup hook cleanup, which failed: it answered 503');
    expect(JSON.stringify(status)).not.to.include('private');
    await app.expectRoutingAsWritten();
    receiver.answer = () => [204];
    await app.gone();
    const cleanups = receiver.json().slice(2);
    expect(new Set(cleanups.map(({ when, outcome, idempotencyKey }) => when + outcome + idempotencyKey)).size).to.equal(
      1,
    );
    expect(cleanups[0]).to.include({ when: 'Cleanup', outcome: 'HandedBack', namespace: app.namespace });
  });

  scenario(
    'refuses bad checks and URLs, and gives up on a Cleanup hook at its deadline',
    { replicas: 1 },
    async (app) => {
      const refusal = await configure(app, {
        ...checks({ name: 'a', query: 'up{pod="{{pod}}"}', max: 1 }, { preset: 'none' }),
        hooks: [{ name: 'a', when: 'Cleanup', url: 'http://127.0.0.1:1/' }],
      }).catch(({ message }) => message);
      expect(refusal)
        .to.include('checks[0].query: has the unknown placeholder "pod"')
        .and.include('checks[1].preset: is not one of traefik-errors')
        .and.include('hooks[0].url: must name a Service');

      const hooks = [{ name: 'dns', when: 'Cleanup', url: `http://gone.${app.namespace}.svc`, deadlineSeconds: 2 }];
      await configure(app, { analysis: undefined, hooks });
      await app.delete('rollout');
      await app.gone();
      expect(app.logs.find(({ reason }) => reason === 'CleanupAbandoned').message).to.include('Service/gone does not');
      const leak = `sluice_cleanups_abandoned_total{namespace="${app.namespace}",rollout="web",hook="dns"}`;
      await until('the metric', async () => (await scraper.now(leak)).length === 1);
    },
  );

  scenario(
    'waits and says why with no traffic and with Prometheus stopped, and goes on when both are back',
    { replicas: 2, steps: NO_PAUSE, strategy: { analysis: SAMPLE, progressDeadlineSeconds: 4 } },
    async (app) => {
      await app.deploy('v2');
      const idle = await app.reach('no data', (status) => checkOf(status).measurement === 'NoData');
      expect(idle.currentStepState).to.equal('StepMetricsAnalysis');
      expect(idle.message).to.include('check traefik-errors: no data: the canary had no request');

      await Promise.allSettled(verdicts);
      await prometheus.stop();
      app.load({ ratePerSecond: 100 });
      const windows = new Set();
      const down = await app.reach('as many failed readings as would fail or pass a check', (status) => {
        if (checkOf(status, 1).measurement === 'SourceError') windows.add(status.analysis.windowEnd);
        return windows.size === 3;
      });
      expect(down.analysis.checks.map(({ verdict }) => verdict)).to.deep.equal(['Pending', 'Pending']);
      expect(down.message).to.include('source error: the request failed (ECONNREFUSED)');
      expect(condition(down, 'Stalled').status).to.equal('True');

      await prometheus.start();
      const status = await app.reach('the promotion', ({ position }) => position.exit === 'Success');
      expect(status.analysis.checks.map(({ verdict }) => verdict)).to.deep.equal(['Passed', 'Passed']);
      expect(checkOf(status, 1).value).to.be.within(0.01, 0.5);
      await app.expectNothingLost();
    },
  );

  itReadsEveryPreset(() => scraper.url);

  it("passes on Prometheus' syntax errors, and none that quote series", async () => {
    const [syntax, ...others] = await errorsFrom(scraper.url);
    expect(syntax).to.include('parse error: unclosed left parenthesis');
    expect(others).to.deep.equal(SEVERAL_SERIES);
  });

  it('judges nothing by a Prometheus that only warns of its remote storage being down', async () => {
    const { supervisor } = cluster.sandbox;
    const storage = await Receiver.start();
    receivers.push(storage);
    storage.answer = () => [503];
    const config = { remote_read: [{ url: storage.url, read_recent: true }] };
    const address = `127.0.0.1:${await freePort()}`;
    const server = supervisor.spawn('remote-reader', programs.prometheus, [
      `--config.file=${supervisor.write('remote-reader.json', JSON.stringify(config))}`,
      `--storage.tsdb.path=${supervisor.path('remote-reader')}`,
      `--web.listen-address=${address}`,
    ]);
    await until('Prometheus', async () => (await fetch(`http://${address}/-/ready`)).ok, server);
    expect(await readFrom(`http://${address}`, [threshold('sum(errors_total) or vector(0)')])).to.deep.equal([
      { kind: 'sourceError', detail: 'Prometheus answered 200, but part of its storage did not answer' },
    ]);
    await server.kill('SIGKILL');
  });

  describe('and with a real VictoriaMetrics in its place', function () {
    let victoriaUrl;
    before(async function () {
      if (!hasProgram('victoria-metrics')) this.skip();
      receivers.push(await mockProxyMetrics());
      victoriaUrl = await startVictoriaMetrics(cluster.sandbox, [`127.0.0.1:${receivers.at(-1).port}`]);
      await Promise.all([cluster.controller.kill('SIGTERM'), prometheus.stop()]);
      // A query that it has answered before finds a new series up to 11 s late.
      await cluster.startController([`--prometheus-url=${victoriaUrl}`, '--prometheus-min-delay-seconds=13']);
    });

    const scenario = sideBySide(this, cluster, 2);
    const verdictOf = (app) => app.reach('the verdict', ({ position }) => position?.exit);

    itReadsEveryPreset(() => victoriaUrl);

    it('reads a threshold at the time that it asks about, however recent', async () => {
      const end = Date.now() - 2000;
      expect((await readFrom(victoriaUrl, [threshold('time()')], end))[0].value).to.be.closeTo(end / 1000, 1);
    });

    it('words its errors, and quotes no series', async () => {
      const syntax = 'Prometheus answered 422: the query has a syntax error';
      expect(await errorsFrom(victoriaUrl)).to.deep.equal([syntax, ...SEVERAL_SERIES]);
    });

    scenario(
      'aborts a gRPC canary that fails its calls',
      { provider: 'grpcRoute', replicas: 1, steps: [STEP], strategy: checks({ preset: 'traefik-errors' }) },
      async (app) => {
        app.load({ ratePerSecond: 40 });
        await app.deploy('v2', failing(1));
        const status = await verdictOf(app);
        expect(status.position.exit).to.equal('Abort');
        expect(checkOf(status).message).to.match(/^the canary failed 100% of \d+ requests, against 0% on stable$/);
      },
    );

    const enough = { minRequests: 10, maxErrorRate: 0 };
    const healthy = checks(
      { preset: 'traefik-errors', compare: enough },
      { preset: 'traefik-latency', max: 5, minPasses: 1 },
      { name: 'pods', compare: { ...byPods('pod_template_hash'), ...enough } },
    );
    scenario(
      "promotes a healthy canary by Traefik's presets and its pods' counters",
      { replicas: 1, steps: NO_PAUSE, strategy: healthy },
      async (app) => {
        app.load({ ratePerSecond: 40 });
        await app.deploy('v2');
        const { position, analysis } = await verdictOf(app);
        expect(position.exit).to.equal('Success');
        expect(analysis.checks.map(({ verdict }) => verdict)).to.deep.equal(Array(3).fill('Passed'));
        expect(analysis.checks[1].value).to.be.above(0);
        expect(Date.now() - Date.parse(analysis.windowEnd), 'the least delay').to.be.at.least(13_000);
      },
    );
  });
});
