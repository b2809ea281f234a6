import { expect } from 'chai';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { HELM } from '../../config/generate/helm.js';
import { KRUISE_CONFIGURATION, MUTATING, VALIDATING } from '../../src/controller/admission/webhooks.js';
import { CRDS, ROLLOUT_CRD } from '../../src/core/api/crd.js';
import { ROLLOUTS } from '../../src/core/api/rollout.js';
import { ALPHA } from '../../src/core/api/v1alpha1/convert.js';
import { DEPLOYMENTS } from '../../src/core/objects/kinds.js';
import { CONFIG_MAPS, SCRIPTS_CONFIG_MAP } from '../../src/core/traffic/scripts.js';
import { POLICY_TYPES } from '../../src/core/traffic/service-policies.js';
import { standIn } from '../../src/sandbox/gateway-api.js';
import { CLI } from '../../src/sandbox/sluice.js';
import { until } from '../../src/sandbox/until.js';
import { NAMESPACE, run } from '../support/cluster.js';
import { upstreamCrds } from '../support/crds.js';
import { ChartCluster } from '../support/install/chart-cluster.js';
import { CHART, runHelm } from '../support/install/helm.js';
import { ProcessNode } from '../support/install/process-node.js';
import { sample } from '../support/sample.js';
import { requireToolSet, requireTools } from '../support/sandbox.js';

const group = 'rollouts.kruise.io';
const KRUISE = { namespace: 'kruise-rollout', name: 'kruise-rollout-controller-manager' };
const BATCH_RELEASES = { apiVersion: `${group}/v1beta1`, kind: 'BatchRelease', plural: 'batchreleases' };
const SCRIPTS = { 'lua.traffic.routing.ingress.own': 'return obj.annotations' };

/** Kruise Rollouts' objects, with a pod that only stands in for its controller. */
function kruiseInstall() {
  const { deployment, service } = sample({ replicas: 1, preStop: 0 });
  const clientConfig = { service: KRUISE };
  const rules = [{ apiGroups: ['none.example'], apiVersions: ['*'], resources: ['*'], operations: ['UPDATE'] }];
  const webhooks = [
    { name: 'workload.kb.io', clientConfig, rules, admissionReviewVersions: ['v1'], sideEffects: 'None' },
  ];
  const crds = upstreamCrds('kruise-rollouts') ?? [
    standIn('Rollout', 'rollouts', { group, versions: ['v1beta1', 'v1alpha1'] }),
    standIn('BatchRelease', 'batchreleases', { group, versions: ['v1beta1'] }),
  ];
  return [
    ...crds,
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: KRUISE.namespace } },
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: { ...KRUISE, name: SCRIPTS_CONFIG_MAP }, data: SCRIPTS },
    ...[deployment, service].map((object) => ({ ...object, metadata: KRUISE })),
    ...[MUTATING, VALIDATING].map(({ apiVersion, kind }) => ({
      apiVersion,
      kind,
      metadata: { name: `kruise-rollout-${kind.match(/^.+?ing/)[0].toLowerCase()}-webhook-configuration` },
      webhooks,
    })),
  ];
}

function kruiseStatus(phase) {
  const canaryStatus = {
    canaryRevision: '5d48f79ff8',
    canaryReplicas: 2,
    canaryReadyReplicas: 2,
    podTemplateHash: 'x',
    stableRevision: 'old',
    nextStepIndex: -1,
    currentStepState: 'Completed',
    finalisingStep: 'END',
  };
  return { status: { phase, currentStepIndex: 1, currentStepState: 'Completed', canaryStatus } };
}

// These run in order: each test starts from what the one before it left.
describe('taking over from Kruise Rollouts, and then a second install', function () {
  this.timeout(120_000);
  const cluster = new ChartCluster();
  const SECOND = 'sluice-second';
  let app, other, astray, secondNode, pods;
  const migrate = (...args) =>
    run(process.execPath, [CLI, 'migrate', '--kubeconfig', cluster.sandbox.kubeconfig, ...args]);
  const helmSecond = (args, values) =>
    runHelm(cluster.tools.helm, [...args, '--namespace', SECOND], { values, kubeconfig: cluster.sandbox.kubeconfig });
  const podIds = async () => (await app.pods('app=web')).map(({ metadata }) => metadata.uid);
  const small = { replicaCount: 1, shutdownDelaySeconds: 0 };

  before(async function () {
    await cluster.start({ ...(await requireTools(this)), ...(await requireToolSet(this, HELM)) });
    await cluster.sandbox.apply(kruiseInstall(), { fieldManager: 'helm' });
    [app, other] = [1, 2].map(() =>
      cluster.app({ style: 'partition', replicas: 2, preStop: 0, proxied: false, steps: [{ replicas: 1 }] }),
    );
    app.manifests.deployment.metadata.labels = {
      [`${group}/workload-type`]: 'deployment',
      [`${group}/stable-revision`]: 'old',
    };
    await Promise.all([app.createNamespace(), other.createNamespace()]);
    await app.apply(Object.values(app.manifests));
    await until('the pods', async () => (pods = await podIds()).length === 2);
  });
  after(() => {
    secondNode?.stop();
    return cluster.stop();
  });

  it('names what it cannot carry, and changes nothing', async () => {
    await app.patch('rollout', kruiseStatus('Progressing'), 'status');
    const batch = { namespace: app.namespace, name: 'alone' };
    const spec = {
      workloadRef: app.manifests.rollout.spec.workloadRef,
      releasePlan: { enableExtraWorkloadForCanary: false },
    };
    await cluster.sandbox.apply([
      { apiVersion: BATCH_RELEASES.apiVersion, kind: BATCH_RELEASES.kind, metadata: batch, spec },
    ]);
    const { code, stderr } = await migrate('--apply');
    expect(code).to.equal(1);
    expect(stderr)
      .to.include(`Rollout ${app.namespace}/web: a release is in flight`)
      .and.include(`BatchRelease ${app.namespace}/alone`);
    expect((await cluster.client.get(DEPLOYMENTS, KRUISE)).spec.replicas).to.equal(1);
    await cluster.client.delete(BATCH_RELEASES, batch);
    await app.patch('rollout', kruiseStatus('Healthy'), 'status');
  });

  /** Runs as a user who may write nothing, and may read all but HTTPRoutes. */
  async function migrateAsReader() {
    const metadata = { namespace: KRUISE.namespace, name: 'reader' };
    const apiGroups = [
      '',
      'apps',
      group,
      ...['networking', 'discovery', 'apiextensions', 'admissionregistration'].map((each) => `${each}.k8s.io`),
    ];
    const rules = [
      { apiGroups, resources: ['*'], verbs: ['get', 'list'] },
      { apiGroups: ['*'], resources: POLICY_TYPES.map(({ plural }) => plural), verbs: ['list'] },
    ];
    const rbac = { apiVersion: 'rbac.authorization.k8s.io/v1', metadata: { name: 'reader' } };
    await cluster.sandbox.apply([
      { apiVersion: 'v1', kind: 'ServiceAccount', metadata },
      { ...rbac, kind: 'ClusterRole', rules },
      {
        ...rbac,
        kind: 'ClusterRoleBinding',
        roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'reader' },
        subjects: [{ kind: 'ServiceAccount', ...metadata }],
      },
    ]);
    const config = parse(readFileSync(cluster.sandbox.kubeconfig, 'utf8'));
    config.users[0].user = { token: await cluster.tokenOf(metadata.namespace, metadata.name) };
    const path = join(cluster.sandbox.directory, 'reader.kubeconfig');
    writeFileSync(path, stringify(config));
    return run(process.execPath, [CLI, 'migrate', '--kubeconfig', path]);
  }

  it('names the Rollouts whose next release would stop, with no right to write', async () => {
    expect(await migrate()).to.include({ code: 0, stderr: '' });
    const ownClass = () => ({ ingress: { name: 'web', classType: 'own' } });
    const apps = [
      { provider: 'nginx', reroute: ownClass },
      { edit: ({ route }) => (route.spec.rules[0].backendRefs[0].name = 'other') },
      { provider: 'nginx', edit: (manifests) => delete manifests.service },
    ].map((options) => cluster.app({ replicas: 0, ...options }));
    for (const each of apps) {
      await each.createNamespace();
      await each.apply(Object.values(each.manifests));
    }
    [, astray] = apps;
    const noService = `Rollout ${apps[2].namespace}/web: Service/web does not exist. Create it`;

    const [admin, reader] = await Promise.all([migrate(), migrateAsReader()]);
    for (const each of [admin, reader]) {
      expect(each).to.include({ code: 2, stderr: '' });
      expect(each.stdout).to.include(noService).and.include('Nothing was changed');
    }
    expect([admin, reader].map(({ stdout }) => stdout.split('\n')[1])).to.deep.equal([
      '2 of 4 would finish.',
      '1 of 4 would finish.',
    ]);
    expect(admin.stdout).to.include(
      `${astray.namespace}/web: HTTPRoute/web has no rule that sends requests to Service/web`,
    );
    expect(reader.stdout).to.include(`${astray.namespace}/web: you may not list httproutes`);
    for (const each of [apps[0], apps[2]]) await cluster.client.delete(ROLLOUTS, each.name);
  });

  it('prints its changes, and goes on after a failure', async () => {
    expect((await migrate()).stdout)
      .to.include(`stop Deployment ${KRUISE.namespace}/${KRUISE.name}`)
      .and.include('Nothing was changed');
    expect(await cluster.client.get(MUTATING, KRUISE_CONFIGURATION)).not.to.equal(undefined);
    const quota = {
      apiVersion: 'v1',
      kind: 'ResourceQuota',
      metadata: { namespace: NAMESPACE, name: 'none' },
      spec: { hard: { configmaps: '0' } },
    };
    await cluster.sandbox.apply([quota]);
    await cluster.client.patch({ ...quota, plural: 'resourcequotas' }, quota.metadata, {
      type: 'merge',
      subresource: 'status',
      body: { status: { ...quota.spec, used: quota.spec.hard } },
    });
    expect((await migrate('--apply')).stderr).to.include('exceeded quota');
    await cluster.kubectl(['delete', 'resourcequota', 'none', '-n', NAMESPACE]);
    const applied = await migrate('--apply');
    expect(applied).to.include({ code: 0, stderr: '' });
    expect(applied.stdout).to.match(
      /has no rule that sends[^]*Going to stop[^]*Done\..*\nMend the Rollout named above/,
    );
    await cluster.client.delete(ROLLOUTS, astray.name);
    expect((await migrate()).stdout).to.include('Nothing is left');
    expect(
      (await cluster.client.get(CONFIG_MAPS, { namespace: NAMESPACE, name: SCRIPTS_CONFIG_MAP })).data,
    ).to.deep.equal(SCRIPTS);
  });

  it('lets no revision out before Sluice runs, which then adopts with no restart and no release', async () => {
    const early = await app
      .patch('deployment', { spec: { template: { metadata: { labels: { early: 'true' } } } } })
      .catch((error) => error);
    expect(early.message).to.include('hold.sluice.dev');
    await cluster.deploy({ ...small, watchNamespaces: [app.namespace] });
    const { conditions, history } = await app.reach('adoption', ({ phase }) => phase === 'Healthy');
    expect([conditions.map(({ type }) => type), history, await podIds()]).to.deep.equal([
      ['Ready', 'Reconciling', 'Stalled', 'MayLoseRequests'],
      undefined,
      pods,
    ]);
  });

  it("refuses a second install whose namespaces overlap the first's", async () => {
    const values = {
      ...small,
      instance: 'second',
      crds: { install: false },
      watchNamespaces: [other.namespace, app.namespace],
    };
    const flags = [
      '--instance=third',
      '--namespace=third',
      `--watch-namespaces=${app.namespace}`,
      '--webhook-url=https://127.0.0.1:0',
      ...['metrics', 'health-probe'].map((name) => `--${name}-bind-address=127.0.0.1:0`),
    ];
    const [helm, controller] = await Promise.all([
      helmSecond(['install', 'second', CHART], values),
      run(process.execPath, [CLI, 'controller', `--kubeconfig=${cluster.sandbox.kubeconfig}`, ...flags]),
    ]);
    for (const output of [helm.stderr, controller.stdout])
      expect(output).to.include(`the install sluice already covers ${app.namespace}`);
  });

  it('runs two installs side by side, each with its own Lease and releases', async () => {
    await cluster.sandbox.apply([{ apiVersion: 'v1', kind: 'Namespace', metadata: { name: SECOND } }]);
    secondNode = new ProcessNode(cluster, SECOND);
    await secondNode.start();
    const values = { ...small, instance: 'second', crds: { install: false }, watchNamespaces: [other.namespace] };
    const { code, stderr } = await helmSecond(['install', 'second', CHART, '--wait', '--timeout=60s'], values);
    expect(code, stderr).to.equal(0);
    const { workloadRef, strategy } = other.manifests.rollout.spec;
    other.manifests.rollout = {
      ...other.manifests.rollout,
      apiVersion: ALPHA,
      spec: { objectRef: { workloadRef }, strategy },
    };
    await other.install();
    await Promise.all(
      [app, other].map(async (each) => {
        await each.change('deployment', ({ metadata, spec }) => {
          delete metadata.labels?.[`${group}/stable-revision`];
          spec.template.spec.containers[0].image = 'web:v2';
        });
        await each.pausedAt(1);
        await each.approve();
        await each.ended('Promoted');
      }),
    );
    const writers = (each) => [...new Set(each.logs.map(({ pod }) => pod))];
    expect([writers(app), writers(other)]).to.deep.equal(
      [cluster.node, secondNode].map(({ replicas }) => replicas.map(({ name }) => name)),
    );
  });

  it('hands conversion on at an uninstall, and leaves Rollouts readable and appliable after the last', async () => {
    expect((await cluster.helm(['uninstall', 'sluice'])).code).to.equal(0);
    expect(
      (await cluster.client.get(CRDS, ROLLOUT_CRD)).spec.conversion.webhook.clientConfig.service.namespace,
    ).to.equal(SECOND);
    expect((await helmSecond(['uninstall', 'second'])).code).to.equal(0);
    const { spec } = await cluster.client.get(ROLLOUTS, other.name);
    await other.apply(
      [{ ...other.manifests.rollout, apiVersion: ROLLOUTS.apiVersion, spec: { ...spec, disabled: true } }],
      { force: true },
    );
    expect((await cluster.kubectl(['get', 'rollouts', '-A', '-o', 'name'])).stdout.trim().split('\n')).to.have.length(
      2,
    );
    expect(await other.apply([other.manifests.rollout]).catch(() => 'refused'), 'v1alpha1').to.equal('refused');
  });
});
