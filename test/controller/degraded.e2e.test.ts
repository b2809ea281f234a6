import { expect } from 'chai';
import { CONFIGURATION, MUTATING } from '../../src/controller/admission/webhooks.js';
import { DEPLOYMENTS } from '../../src/core/objects/kinds.js';
import { freePort } from '../../src/sandbox/ports.js';
import { readConfig } from '../../src/sandbox/sluice.js';
import { until } from '../../src/sandbox/until.js';
import { useCluster } from '../support/cluster.js';
import { ONE_POD, SCALABLE_STYLES } from '../support/native-styles.js';

function roleWithout(resources) {
  const role = readConfig('install/sluice.yaml').find(
    ({ kind, metadata }) => kind === 'ClusterRole' && metadata.name === 'sluice-releases',
  );
  const rules = role.rules.filter((rule) => !resources.includes(rule.resources[0]));
  return { ...role, rules: [...rules, { apiGroups: [''], resources: ['events'], verbs: ['create'] }] };
}

// These run in order: each starts from what the one before has left.
describe('a controller that cannot do all of its work', function () {
  this.bail(true);
  const cluster = useCluster(this);
  let apps = [];
  const inEachStyle = (body) => Promise.all(apps.map(body));

  after(() => apps.forEach(({ census }) => census?.informer.stop()));
  afterEach(() => inEachStyle((app) => app.stopLoads()));

  it('releases and aborts though it may not read autoscalers, budgets or Events, and warns', async () => {
    const unread = ['horizontalpodautoscalers', 'poddisruptionbudgets', 'events'];
    await cluster.sandbox.apply([roleWithout(unread)]);
    apps = SCALABLE_STYLES.map(({ style }) => cluster.app({ style, steps: ONE_POD }));
    await inEachStyle(async (app) => {
      await app.install();
      app.load();
      await app.deploy('v2');
      await app.restsAt(1, 20);
      await app.command('abort');
      await app.ended('Aborted');
      await app.expectNothingLost();
      const risks = (await app.events()).filter(({ reason }) => reason === 'ReleaseAtRisk');
      // A Deployment's conditions say why its pods are refused, so its Events are not read.
      expect(risks.map(({ message }) => /cannot read (\w+)/.exec(message)?.[1])).to.have.members(
        app.options.style === 'statefulSet' ? unread : unread.slice(0, 2),
      );
      app.expectNoErrorLogged();
    });
  });

  it('hands fields back and repairs drift by itself while the webhooks for that do not answer', async () => {
    const { webhooks } = await cluster.client.get(MUTATING, CONFIGURATION);
    const value = `https://127.0.0.1:${await freePort()}`;
    const body = webhooks.flatMap(({ failurePolicy }, index) =>
      failurePolicy === 'Ignore' ? [{ op: 'add', path: `/webhooks/${index}/clientConfig/url`, value }] : [],
    );
    await cluster.client.patch(MUTATING, CONFIGURATION, { type: 'json', body });
    const edit = ({ deployment }) => (deployment.spec.updateStrategy = { rollingUpdate: { partition: 0 } });
    const app = cluster.app({ style: 'statefulSet', steps: ONE_POD, replicas: 2, edit });
    await app.install();
    await app.deploy('v2');
    await app.restsAt(1, 20);
    await app.apply(Object.values(app.manifests));
    const repairs = () => app.logs.filter(({ reason }) => reason === 'DriftRepaired');
    await until('both repairs', () => repairs().length === 2);
    for (const { message } of repairs()) expect(message).to.include('"user"');
    await app.restsAt(1, 20);
    expect((await app.get('service')).spec.selector).to.have.property('controller-revision-hash');
  });

  it('while it is down, blocks only changes of a managed template, and lets a bypass through', async () => {
    const app = cluster.app();
    await app.install();
    const plain = { ...structuredClone(app.manifests.deployment), metadata: { name: 'plain' } };
    plain.spec.replicas = 0;
    await cluster.controller.kill('SIGTERM');

    await app.apply([plain]);
    await app.client.patch(
      DEPLOYMENTS,
      { ...app.name, name: 'plain' },
      { type: 'merge', body: { spec: { template: { metadata: { labels: { a: 'b' } } } } } },
    );
    await app.change('deployment', ({ spec }) => (spec.replicas = 5));
    await app.patch('rollout', { metadata: { finalizers: null } });
    expect((await app.deploy('v2').catch((error) => error))?.message).to.include('hold.sluice.dev');
    // What the alert for failing admission counts.
    expect((await cluster.kubectl(['get', '--raw', '/metrics'])).stdout).to.match(
      /^apiserver_admission_webhook_rejection_count{error_type="calling_webhook_error",name="hold.sluice.dev".* [1-9]/m,
    );
    await app.change('deployment', ({ metadata }) => (metadata.annotations = { 'sluice.dev/bypass': 'true' }));
    const { spec } = await app.get('deployment');
    expect([spec.paused, spec.template.spec.containers[0].image]).to.deep.equal([undefined, 'web:v2']);
  });

  it('need not run for an aborted workload to wake from 0 on its stable revision, or for an eviction', async () => {
    await inEachStyle(async (app) => {
      const census = await app.countPods();
      await app.scale(0);
      await census.untilEmpty();
      await app.scale(2);
      await app.untilServing();
      app.load();
      await census.until({ v1: 2 });
      const [pod] = census.pods('v1');
      expect(await app.evict(pod)).to.equal(true);
      await until('the pod to go', () => census.pods().every(({ metadata }) => metadata.uid !== pod.metadata.uid));
      await census.until({ v1: 2 });
      await app.expectNothingLost();
      expect(census.most('v2')).to.equal(0);
    });
  });
});
