import { expect } from 'chai';
import { stringify } from 'yaml';
import { ROLLOUTS } from '../../src/core/api/rollout.js';
import { until } from '../../src/sandbox/until.js';
import { condition } from '../support/app.js';
import { sample } from '../support/sample.js';
import { useSharedCluster } from '../support/scenarios.js';

const refusal = (promise) =>
  promise.then(
    () => expect.fail('it was admitted'),
    (error) => error,
  );

describe('admission', function () {
  const { cluster, scenario } = useSharedCluster(this);

  it('refuses a bad Rollout with 422, and kubectl shows each field and cause', async () => {
    const { rollout } = sample({ steps: [{ replicas: '5', traffic: '120%' }], strategy: { trafficRoutingRef: 'X' } });
    const { code, stderr } = await cluster.kubectl(['apply', '-f', '-'], stringify(rollout));
    expect(code).to.equal(1);
    expect(stderr)
      .to.include('spec.strategy.canary.steps[0].replicas: must be an integer above 0')
      .and.include('spec.strategy.canary.steps[0].traffic: must be a whole percentage')
      .and.include('spec.strategy.canary.trafficRoutingRef: "X" is not a valid object name');
    rollout.metadata.namespace = 'default';
    expect((await refusal(cluster.client.create(ROLLOUTS, rollout))).code).to.equal(422);
  });

  scenario(
    'refuses a second Rollout for a workload, and warns of an edit that must wait for the next release',
    {},
    async (app) => {
      const second = { ...app.manifests.rollout, metadata: { name: 'second' } };
      expect((await refusal(app.apply([second]))).message).to.include(
        'spec.workloadRef: is already managed by Rollout web',
      );
      await app.deploy('v2');
      await app.pausedAt(1);
      app.manifests.rollout.spec.strategy.canary.trafficRoutings[0].service = 'other';
      const edit = await app.kubectl(
        ['apply', '--server-side', '--field-manager=user', '-f', '-'],
        JSON.stringify(app.manifests.rollout),
      );
      expect(edit.code).to.equal(0);
      expect(edit.stderr).to.include('The change to trafficRoutings applies from the next release');
      const { stderr } = await cluster.kubectl(['delete', 'rollout', 'web', '-n', app.namespace, '--wait=false']);
      expect(stderr).to.include('Warning: a release is running');
    },
  );

  scenario('holds a workload that is replaced whole, and keeps it held against a resume', {}, async (app) => {
    const { deployment } = app.manifests;
    deployment.spec.template.spec.containers[0].image = 'web:v2';
    expect((await cluster.kubectl(['replace', '-n', app.namespace, '-f', '-'], stringify(deployment))).code).to.equal(
      0,
    );
    await app.patch('deployment', { spec: { paused: false } });
    const { spec, metadata } = await app.get('deployment');
    expect(spec.paused).to.equal(true);
    expect(metadata.labels).to.include({ 'rollouts.kruise.io/workload-type': 'deployment' });
    await app.reach('the release', ({ phase }) => phase === 'Progressing');
  });

  scenario('starts a release when the user resumes a Deployment that they paused and changed', {}, async (app) => {
    await app.patch('deployment', { spec: { paused: true } });
    await app.deploy('v2');
    expect((await app.get('deployment')).metadata.annotations).not.to.have.property(
      'rollouts.kruise.io/in-progressing',
    );
    expect((await app.patch('deployment', { spec: { paused: false } })).spec.paused).to.equal(true);
    await app.reach('the release', ({ phase }) => phase === 'Progressing');
  });

  it('says so when a change went out before the Rollout arrived', async () => {
    const app = cluster.app();
    const { deployment, service, route, rollout } = app.manifests;
    await app.createNamespace();
    await app.apply([deployment, service, route]);
    await until('v1', async () => (await app.get('deployment')).status.readyReplicas === 4);
    await app.deploy('v2', { 'sandbox.sluice.dev/start-seconds': '3600' });
    await app.apply([rollout]);
    const status = await app.reach('adoption', ({ phase }) => phase === 'Healthy');
    expect(condition(status, 'Unheld').status).to.equal('True');
    expect((await app.get('service')).spec.selector).to.deep.equal({ app: 'web' });
  });
});
