import { expect } from 'chai';
import { readdirSync } from 'node:fs';
import { ROLLOUTS } from '../../src/core/api/rollout.js';
import { readConfig } from '../../src/sandbox/sluice.js';
import { until } from '../../src/sandbox/until.js';
import { crdsOf, TCP_ROUTE_CRD } from '../support/crds.js';
import { describeExits } from '../support/exits.js';
import { HEADER } from '../support/sample.js';
import { useSharedCluster } from '../support/scenarios.js';

const MARKED = { headers: { 'x-canary': 'true' } };

describe('each style and provider behind a lagging proxy', function () {
  const { cluster, scenario } = useSharedCluster(this, { crds: [...crdsOf('traefik'), TCP_ROUTE_CRD] });

  describeExits(scenario, 'a StatefulSet', { style: 'statefulSet' }, ['abort']);
  describeExits(scenario, 'a DaemonSet', { style: 'daemonSet' }, ['promotion']);
  describeExits(scenario, 'a partition Deployment', { style: 'partition' }, ['a newer revision', 'rollback']);
  describeExits(scenario, 'a blue-green Deployment', { style: 'blueGreen' }, ['promotion']);
  describeExits(scenario, 'a canary Deployment', {}, []);
  describeExits(scenario, 'an nginx Ingress', { provider: 'nginx' }, ['deletion']);
  describeExits(scenario, 'a TraefikService', { provider: 'traefik' }, ['promotion']);
  describeExits(scenario, 'a GRPCRoute', { provider: 'grpcRoute' }, ['rollback']);

  const preview = [
    { replicas: '100%', matches: [HEADER] },
    { replicas: '100%', traffic: '100%' },
  ];
  for (const provider of ['nginx', 'grpcRoute']) {
    scenario(
      `${provider}: blue-green previews by header, switches, and switches back`,
      { provider, style: 'blueGreen', steps: preview },
      async (app) => {
        app.load();
        await app.deploy('v2');
        await app.pausedAt(1);
        expect(await Promise.all([app.share('v2'), app.share('v2', MARKED)])).to.deep.equal([0, 100]);
        await app.approve();
        await app.pausedAt(2);
        expect(await app.share('v2')).to.equal(100);
        await app.jump(1);
        await app.pausedAt(1);
        expect(await app.share('v2')).to.equal(0);
        await app.expectNothingLost();
      },
    );
  }

  const requestHeaderModifier = { set: [{ name: 'x-echo', value: 'a "canary"' }] };
  scenario(
    'an HTTPRoute changes headers for the canary alone',
    { steps: [{ replicas: 1, traffic: '50%', requestHeaderModifier }] },
    async (app) => {
      await app.deploy('v2');
      await app.pausedAt(1);
      const load = app.load();
      await until('both sides', () => load.samples.length > 20);
      expect(new Set(load.samples.map(({ body, echo }) => `${body} ${echo}`))).to.deep.equal(
        new Set(['v1 undefined', 'v2 a "canary"']),
      );
    },
  );

  scenario('a partition Deployment is never resumed under Recreate', { style: 'partition' }, async (app) => {
    app.load();
    await app.deploy('v2');
    await app.pausedAt(1);
    await app.apply([app.manifests.deployment], { force: true });
    expect((await app.patch('deployment', { spec: { paused: false } })).spec).to.deep.include({
      paused: true,
      strategy: { type: 'Recreate' },
    });
    const bypass = {
      metadata: { annotations: { 'sluice.dev/bypass': 'true', 'rollouts.kruise.io/in-progressing': null } },
      spec: { paused: false },
    };
    expect((await app.patch('deployment', bypass)).spec.strategy.type).to.equal('RollingUpdate');
  });

  it('every sample is accepted and adopted, with OpenKruise installed after the controller', async () => {
    const files = readdirSync('config/samples');
    const { sandbox, client } = cluster;
    const namespaces = files.map((file) => `sample-${file.replace('.yaml', '')}`);
    const apply = (index, keep) =>
      sandbox.apply(readConfig(`samples/${files[index]}`).filter(keep), { namespace: namespaces[index] });
    const isKruise = ({ apiVersion }) => apiVersion.startsWith('apps.kruise.io/');
    const status = async (namespace) => (await client.list(ROLLOUTS, { namespace })).items[0].status;
    await sandbox.apply(namespaces.map((name) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } })));
    await sandbox.apply(crdsOf('istio', 'openshift'));
    for (const index of files.keys()) await apply(index, (object) => !isKruise(object));
    await until('the CloneSet to be missed', async () =>
      (await status('sample-cloneset'))?.message.includes('does not exist'),
    );
    await sandbox.apply(crdsOf('openkruise'));
    for (const index of files.keys()) await apply(index, isKruise);
    for (const namespace of namespaces) {
      await until(namespace, async () =>
        (await status(namespace))?.conditions.some(({ type, status }) => type === 'Ready' && status === 'True'),
      );
    }

    const [type, name] = [
      { apiVersion: 'apps.kruise.io/v1alpha1', kind: 'CloneSet', plural: 'clonesets' },
      { namespace: 'sample-cloneset', name: 'web' },
    ];
    await client.patch(type, name, {
      type: 'merge',
      subresource: 'status',
      body: {
        status: {
          observedGeneration: 1,
          replicas: 4,
          updatedReplicas: 4,
          readyReplicas: 4,
          availableReplicas: 4,
          updatedReadyReplicas: 4,
        },
      },
    });
    const held = await client.patch(type, name, {
      type: 'merge',
      body: { spec: { template: { metadata: { labels: { next: 'true' } } } } },
    });
    expect(held.spec.updateStrategy.partition).to.equal('100%');
  });
});
