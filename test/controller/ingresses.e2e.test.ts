import { expect } from 'chai';
import { INGRESSES, PODS, SERVICES } from '../../src/core/objects/kinds.js';
import { PROVIDERS } from '../support/providers.js';
import { ALB, annotate, besideNginx, changeAction, NGINX, sibling, targetGroupsOf } from '../support/routes.js';
import { HEADER } from '../support/sample.js';
import { useSharedCluster } from '../support/scenarios.js';
import { admissionWarnings, expectRefusal, unproxied } from '../support/unproxied.js';

const canaryIngress = async (app) => (await app.list(INGRESSES, 'sluice.dev/rollout'))[0];
const header = (value, type, name = 'x-user') => ({ headers: [{ name, value, type }] });
const matching = (...matches) => ({ replicas: 1, matches });

describe('Ingresses on a real API server', function () {
  const { cluster, scenario } = useSharedCluster(this);

  const withOthers = (manifests) => {
    const { spec } = manifests.route;
    spec.defaultBackend = spec.rules[0].http.paths[0].backend;
    manifests.admin = sibling(manifests.route, 'admin', (ingress) => delete ingress.spec.defaultBackend);
  };
  scenario(
    'nginx: the default backend is not copied, and another Ingress that is split too is named',
    { provider: 'nginx', replicas: 1, steps: [{ replicas: 1, traffic: '50%' }], edit: withOthers },
    async (app) => {
      const warning = 'nginx splits the requests of Ingress/admin too';
      expect(await admissionWarnings(app)).to.include(warning);
      expect((await app.sluice('doctor')).stdout).to.include(warning);
      await app.deploy('v2');
      await app.pausedAt(1);
      expect((await canaryIngress(app)).spec).not.to.have.property('defaultBackend');
      expect(await app.share('v2')).to.be.within(35, 65);
      expect(await app.share('v2', { host: `admin.${app.host}`, path: '/admin' })).to.be.within(35, 65);
      expect((await app.events()).find(({ reason }) => reason === 'ReleaseAtRisk').message).to.include(warning);
    },
  );

  const withNginx = (manifests) =>
    besideNginx(manifests, PROVIDERS.nginx(`nginx.${manifests.route.spec.hostnames[0]}`));
  const byQuery = { replicas: 1, steps: [matching({ queryParams: [{ name: 'beta', value: '1' }] })], edit: withNginx };
  scenario('nginx sends the canary nothing for a query that a second route matches', byQuery, async (app) => {
    expect(await admissionWarnings(app)).to.include('an nginx Ingress sends the canary nothing for this match');
    await app.deploy('v2');
    await app.pausedAt(1);
    expect(await app.share('v2', { path: '/?beta=1' })).to.equal(100);
    expect(await app.share('v1', { host: `nginx.${app.host}`, path: '/?beta=1&by=nginx' })).to.equal(100);
  });

  const REFUSED = [
    ['nginx', [header('a@b.com')], 'ignores a header value with "@"'],
    ['nginx', [header('\\d{2,3}', 'RegularExpression')], 'ignores a pattern with ","'],
    ['higress', [HEADER, header('beta', 'Exact', 'canary-by-cookie')], 'cannot match by a header and by a cookie'],
  ];
  for (const [provider, matches, cause] of REFUSED) {
    it(`admission says that ${provider} ${cause}`, async () => {
      const app = cluster.app({ provider, steps: [matching(...matches)] });
      await app.createNamespace();
      const refusal = await app.apply([app.manifests.rollout]).catch((error) => error.message);
      expect(refusal).to.include('steps[0].matches[').and.include(cause);
    });
  }

  const steps = [matching(header('a+b.1')), matching(header('a|b', 'RegularExpression'))];
  scenario(
    'Higress is given a value escaped, and a pattern as a group',
    unproxied({ provider: 'higress', steps }),
    async (app) => {
      await app.deploy('v2');
      for (const [index, [key, value]] of Object.entries({ value: 'a\\+b\\.1', pattern: '(?:a|b)' }).entries()) {
        await app.pausedAt(index + 1);
        expect((await canaryIngress(app)).metadata.annotations).to.include({
          [`${NGINX}canary-by-header-${key}`]: value,
        });
        await app.approve();
      }
    },
  );

  // Orders are shared by all namespaces, so these stay clear of those that other tests take.
  const ordered = (order, taken) =>
    unproxied({
      provider: 'aliyunAlb',
      edit: (manifests) => {
        annotate(manifests.route, { [`${ALB}order`]: `${order}` });
        if (taken)
          manifests.first = sibling(manifests.route, 'first', (each) =>
            annotate(each, { [`${ALB}order`]: `${taken}` }),
          );
      },
    });
  scenario(
    'two Alibaba Cloud ALB releases at once take different orders, each below its original',
    ordered(504, 500),
    async (app) => {
      const other = cluster.app(ordered(503));
      await other.install();
      await Promise.all([app, other].map((each) => each.deploy('v2').then(() => each.pausedAt(1))));
      const orderOf = async (each) => (await canaryIngress(each)).metadata.annotations[`${ALB}order`];
      await app.untilObjects('two orders', INGRESSES, async () => (await orderOf(app)) !== (await orderOf(other)));
      const orders = [await orderOf(app), await orderOf(other)].map(Number);
      for (const order of orders) expect(order).to.be.within(1, 502).and.not.equal(500);
    },
  );

  const first = unproxied({ provider: 'aliyunAlb' });
  scenario('an Alibaba Cloud ALB Ingress of order 1 has no room for a canary', first, async (app) => {
    await app.change('route', (route) => annotate(route, { [`${ALB}order`]: '1' }));
    expect(await expectRefusal(app, 'RouteUnfit')).to.include('no lower one is free');
  });

  const LOGIN = { [`${ALB}auth-type`]: 'cognito' };
  const STICKY = { [`${ALB}target-group-attributes`]: 'stickiness.enabled=true' };
  const MENDED = {
    [`Give the Ingress the same ${ALB}auth-type`]: [LOGIN, (route) => annotate(route, LOGIN)],
    'Add "targetGroupStickinessConfig"': [
      STICKY,
      (route) =>
        changeAction(route, (config) => (config.targetGroupStickinessConfig = { enabled: true, durationSeconds: 60 })),
    ],
  };
  for (const [wayOut, [annotations, mend]] of Object.entries(MENDED)) {
    scenario(`an AWS ALB release stops, and says: ${wayOut}`, unproxied({ provider: 'awsAlb' }), async (app) => {
      await app.change('service', (service) => annotate(service, annotations));
      await app.stalledBy('RouteUnfit');
      expect(await admissionWarnings(app)).to.include('no release can start');
      expect(await expectRefusal(app, 'RouteUnfit')).to.include(wayOut);
      await app.change('route', mend);
      await app.restsAt(1, 20);
    });
  }

  const quickChecks = ({ service }) => annotate(service, { [`${ALB}healthcheck-interval-seconds`]: '5' });
  scenario(
    "an AWS ALB has the canary's group before its pods, and a promotion waits for a health check",
    unproxied({ provider: 'awsAlb', style: 'blueGreen', edit: quickChecks }),
    async (app) => {
      expect(await admissionWarnings(app)).to.include('gracePeriodSeconds is 0');
      // One etcd numbers the versions of all kinds, so they give the order of events.
      const events = new Map();
      const note = (describe) => (object) => events.set(Number(object.metadata.resourceVersion), describe(object));
      await app.watch(INGRESSES, note(targetGroupsOf));
      await app.watch(
        SERVICES,
        note(() => 'Service'),
        'sluice.dev/rollout',
      );
      await app.watch(
        PODS,
        note(({ spec }) => spec.containers[0].image),
      );
      await app.deploy('v2');
      await app.pausedAt(1);
      await app.approve();
      await app.ended('Promoted');
      await app.expectClean('v2');
      const story = [...events].sort(([a], [b]) => a - b).map(([, event]) => event);
      const zero = 'web=100 web-canary=0';
      expect([...new Set(story)].filter((each) => each !== 'web:v1').slice(0, 5)).to.deep.equal([
        'web=',
        'Service',
        zero,
        'web:v2',
        'web=80 web-canary=20',
      ]);
      const actions = story
        .filter((each) => each.startsWith('web='))
        .filter((each, index, all) => each !== all[index - 1]);
      expect(actions.slice(-3)).to.deep.equal(['web=0 web-canary=100', zero, 'web=']);
      expect(app.transcript()).to.include(
        'Switching the stable Service to the new pods: waiting for a grace period of 5s',
      );
    },
  );
});
