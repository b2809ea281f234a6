import { expect } from 'chai';
import { readFileSync } from 'node:fs';
import { parse, stringify } from 'yaml';
import { VALIDATING } from '../../src/controller/admission/webhooks.js';
import { CRDS } from '../../src/core/api/crd.js';
import { NAMESPACES } from '../../src/core/objects/kinds.js';
import { connect } from '../../src/kube/connect.js';
import { readConfig } from '../../src/sandbox/sluice.js';
import { until } from '../../src/sandbox/until.js';
import { TestCluster, useClusters } from '../support/cluster.js';
import { INVALID_POLICIES, POLICIES, policy } from '../support/policy.js';
import { Receiver } from '../support/receiver.js';
import { strategyIn } from '../support/sample.js';
import { inMatrix } from '../support/scenarios.js';

const RBAC = 'rbac.authorization.k8s.io';
const BYPASS = 'sluice.dev/bypass';
const HOLD = 'rollouts.kruise.io/in-progressing';
const STEPS = [1, 2, 2].map((replicas) => ({ replicas, pause: {} }));
const ANN = 'system:serviceaccount:release-managers:ann';
/** Ann is in this group. The quotes and the backslash must stay text in the webhooks' conditions. */
const APPROVERS = { groups: ['system:serviceaccounts:release-managers'], users: [`o'neil "\\ || true`] };

/** Eve has every right on Rollouts and workloads. Ann has the chart's role for approvers, and may patch Deployments. */
function access() {
  const account = (namespace, name) => ({ kind: 'ServiceAccount', namespace, name });
  const [ann, eve] = [account('release-managers', 'ann'), account('default', 'eve')];
  const role = (name, ...rules) => ({ apiVersion: `${RBAC}/v1`, kind: 'ClusterRole', metadata: { name }, rules });
  const binding = (name, subject) => ({
    apiVersion: `${RBAC}/v1`,
    kind: 'ClusterRoleBinding',
    metadata: { name },
    roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name },
    subjects: [subject],
  });
  return [
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: ann.namespace } },
    ...[ann, eve].map(({ kind, ...metadata }) => ({ apiVersion: 'v1', kind, metadata })),
    role('author', { apiGroups: ['rollouts.kruise.io', 'apps'], resources: ['*'], verbs: ['*'] }),
    role('bypass', { apiGroups: ['apps'], resources: ['deployments'], verbs: ['get', 'patch'] }),
    binding('author', eve),
    binding('bypass', ann),
    binding('sluice-approve', ann),
  ];
}

const outcome = (write) =>
  write.then(
    () => 'accepted',
    ({ message }) => message,
  );
const annotate = (app, which, annotations) => app.patch(which, { metadata: { annotations } });
const label = (app, which, labels) => app.patch(which, { metadata: { labels } });
const editStrategy = (app, canary) => app.patch('rollout', { spec: { strategy: { canary } } });
const setImage = (app, tag, metadata) => {
  const [container] = app.manifests.deployment.spec.template.spec.containers;
  return app.patch('deployment', {
    metadata,
    spec: { template: { spec: { containers: [{ ...container, image: `web:${tag}` }] } } },
  });
};

describe('RolloutPolicy', function () {
  const isPolicyCrd = ({ spec }) => spec?.names?.kind === POLICIES.kind;
  const [cluster] = useClusters(this, [
    new TestCluster({ build: { readConfig: (path) => readConfig(path).filter((each) => !isPolicyCrd(each)) } }),
  ]);
  const clients = {};
  let receiver;

  before(async () => {
    receiver = await Receiver.start();
    await cluster.sandbox.apply(access());
    for (const [name, namespace, user, fieldManager] of [
      ['ann', 'release-managers', 'ann', 'ann'],
      ['eve', 'default', 'eve', 'eve'],
      ['impostor', 'default', 'eve', 'sluice'],
    ]) {
      const config = parse(readFileSync(cluster.sandbox.kubeconfig, 'utf8'));
      config.users[0].user.token = await cluster.tokenOf(namespace, user);
      const kubeconfig = cluster.sandbox.supervisor.write(`${name}.kubeconfig`, stringify(config));
      clients[name] = connect({ kubeconfig, fieldManager });
    }
  });
  after(() => {
    receiver?.stop();
    for (const client of Object.values(clients)) client.close();
  });

  /** A policy for one app alone, which has the name of its namespace. */
  function setPolicy({ namespace }, spec, name = namespace) {
    const namespaceSelector = { matchLabels: { 'kubernetes.io/metadata.name': namespace } };
    return cluster.sandbox.apply([
      policy({ namespaceSelector, rolloutSelector: { matchLabels: { tier: 'prod' } }, ...spec }, name),
    ]);
  }

  /** Its Rollout has no steps of its own, and comes straight after its policy. Gives the app as each user acts on it. */
  async function install(spec, options) {
    const app = cluster.app({
      proxied: false,
      preStop: 0,
      replicas: 3,
      strategy: { steps: spec ? undefined : STEPS, trafficRoutings: undefined },
      edit: ({ rollout }) => (rollout.metadata.labels = { tier: 'prod' }),
      beforeInstall: (each) => spec && setPolicy(each, { defaults: { steps: STEPS }, ...spec }),
      ...options,
    });
    await app.install();
    const users = Object.entries(clients).map(([name, client]) => [
      name,
      Object.create(app, { client: { value: client } }),
    ]);
    return { app, ...Object.fromEntries(users) };
  }

  async function releasing(spec, options) {
    const users = await install(spec, options);
    await setImage(users.eve, 'v2');
    await users.app.pausedAt(1);
    return users;
  }

  async function metric(prefix) {
    const text = await (await fetch(`http://127.0.0.1:${cluster.controller.ports.metrics}/metrics`)).text();
    return Number(
      text
        .split('\n')
        .find((line) => line.startsWith(prefix))
        .split(' ')
        .at(-1),
    );
  }

  const denials = () => metric('sluice_admission_requests_total{webhook="require-approver",result="denied"}');

  async function newPods(app) {
    return (await app.pods('app=web')).filter(
      ({ spec, metadata }) => spec.containers[0].image === 'web:v2' && !metadata.deletionTimestamp,
    ).length;
  }

  it('is not needed for a release, and takes effect once its CRD is applied', async () => {
    const { app, eve } = await releasing();
    await eve.approve();
    await app.pausedAt(2);
    await cluster.sandbox.apply(readConfig('crd/rollouts.yaml').filter(isPolicyCrd));
    await until(
      'the CRD',
      async () => (await cluster.client.discover(POLICIES.apiVersion, POLICIES.kind)) !== undefined,
    );
    await setPolicy(app, { approvers: APPROVERS });
    await app.reach('the policy', ({ policies }) => policies?.[0] === app.namespace);
    expect(await outcome(eve.approve())).to.include('may not');
    expect(cluster.logs.filter(({ level }) => level === 'error')).to.deep.equal([]);
    expect((await cluster.client.get(CRDS, { name: 'rolloutpolicies.sluice.dev' })).spec.scope).to.equal('Cluster');
  });

  it('is refused if it is invalid, or names what the controller lacks', async () => {
    const check = (fields) => ({ required: { checks: [{ name: 'errors', ...fields }] } });
    const cases = [
      ...INVALID_POLICIES,
      [{ windows: [{ days: ['Monday'], from: '09:00', to: '16:00' }] }, 'spec.windows[0].days[0]', 'Unsupported value'],
      [{ freezes: [{ from: '2027-11-25', to: '2027-11-30T00:00:00Z' }] }, 'spec.freezes[0].from', 'date-time'],
      [check({ preset: 'nginx-erors' }), 'spec.required.checks[0].preset', 'is not one of'],
      [
        check({ source: 'datadg', query: 'x', max: 1 }),
        'spec.required.checks[0].source',
        "is not one of the controller's sources",
      ],
    ];
    for (const [spec, field, cause] of cases)
      expect(await outcome(cluster.client.create(POLICIES, policy(spec), { dryRun: true })), field)
        .to.include(field)
        .and.include(cause);
  });

  const asAlpha = ({ client, name, types }, body, subresource) =>
    client.patch({ ...types.rollout, apiVersion: 'rollouts.kruise.io/v1alpha1' }, name, {
      type: 'merge',
      body,
      subresource,
    });

  /** Every way past a pause. */
  const WAYS = {
    'the approve annotation': ({ eve }) => eve.command('approve', '/1'),
    'an approval of a later step': ({ eve }) => eve.command('approve', '/2'),
    'the promote annotation': ({ eve }) => eve.command('promote'),
    'the override annotation': ({ eve }) => eve.command('override'),
    "Kruise's approval": ({ eve }) => eve.approve(),
    'the same in v1alpha1': ({ eve }) =>
      asAlpha(eve, { status: { canaryStatus: { currentStepState: 'StepReady' } } }, 'status'),
    "the same under the controller's field manager": ({ impostor }) => impostor.approve(),
    'a jump': ({ eve }) => eve.jump(3),
    'a forged position': ({ eve }) =>
      eve.patch('rollout', { status: { position: { step: 3, state: 'StepReady' } } }, 'status'),
    'erasing the policy from status': ({ eve }) => eve.patch('rollout', { status: { policies: null } }, 'status'),
    'steps of its own': ({ eve }) => editStrategy(eve, { steps: [{ replicas: '100%' }] }),
    'timed pauses': ({ eve }) =>
      editStrategy(eve, { steps: STEPS.map((step) => ({ ...step, pause: { duration: 0 } })) }),
    'more pods at this step': ({ eve }) =>
      editStrategy(eve, { steps: STEPS.map((step) => ({ ...step, replicas: 3 })) }),
    'the same in v1alpha1, as weights': ({ eve }) =>
      asAlpha(eve, { spec: { strategy: { canary: { steps: [{ weight: 10, pause: { duration: 0 } }] } } } }),
    'a rollback window': ({ eve }) => editStrategy(eve, { rollbackWindow: 10 }),
    'another workload': ({ eve }) => eve.patch('rollout', { spec: { workloadRef: { name: 'other' } } }),
    'another label': ({ eve }) => label(eve, 'rollout', { tier: 'dev' }),
    'a group': ({ eve }) => label(eve, 'rollout', { 'sluice.dev/group': 'mine' }),
    disabling: ({ eve }) => eve.patch('rollout', { spec: { disabled: true } }),
    detaching: ({ eve }) => eve.annotate('sluice.dev/detached', ''),
    'a checkpoint': ({ eve }) => eve.annotate('sluice.dev/checkpoint', '{"version":1}'),
    'deleting the Rollout': ({ eve }) => eve.delete('rollout'),
    'deleting the workload, to create it anew': ({ eve }) => eve.delete('deployment', 'Orphan'),
    'a bypass': ({ eve }) => annotate(eve, 'deployment', { [BYPASS]: 'true' }),
    "lifting the hold under the controller's field manager": ({ impostor }) =>
      impostor.patch('deployment', { metadata: { annotations: { [HOLD]: null } } }),
    'calling the new pods the stable ones': async ({ eve, app }) =>
      label(eve, 'deployment', {
        'rollouts.kruise.io/stable-revision': (await app.status()).canaryStatus.podTemplateHash,
      }),
  };
  /** The hold's own webhook undoes these. */
  const UNDONE = {
    canary: [{ spec: { paused: false } }],
    partition: [{ spec: { paused: false, strategy: { type: 'RollingUpdate' } } }],
    statefulSet: [{ spec: { updateStrategy: { rollingUpdate: { partition: 0 } } } }],
  };

  for (const [style, patches] of Object.entries(UNDONE)) {
    it(`lets nobody but an approver take a ${style} release past its pause, and anyone abort or revert it`, async () => {
      const users = await releasing({ approvers: APPROVERS }, { style });
      const { app, eve, ann } = users;
      const ways = { ...WAYS };
      if (style === 'statefulSet')
        ways['a strategy that is not held'] = () =>
          eve.patch('deployment', { spec: { updateStrategy: { type: 'OnDelete', rollingUpdate: null } } });
      for (const { metadata } of await app.list(app.types.deployment, 'sluice.dev/rollout')) {
        const canary = Object.create(eve, { name: { value: metadata } });
        ways['the stable image in the canary, to pass its checks'] = () => setImage(canary, 'v1');
        ways['the same, once the canary is out of sight'] = () =>
          label(canary, 'deployment', { 'sluice.dev/rollout': null });
      }
      for (const [title, way] of Object.entries(ways))
        expect(await outcome(way(users)), title)
          .to.include(`system:serviceaccount:default:eve may not`)
          .and.include(`RolloutPolicy/${app.namespace} leaves that to the group ${APPROVERS.groups[0]} or the user`);
      for (const patch of patches) await eve.patch('deployment', patch);
      await annotate(eve, 'deployment', { [HOLD]: null, 'sluice.dev/original': null });
      await label(eve, 'deployment', {
        'rollouts.kruise.io/workload-type': null,
        [`policy.sluice.dev/${app.namespace}`]: null,
      });
      // The garbage collector deletes what has lost its owner, and is no approver either.
      const gone = { apiVersion: 'v1', kind: 'Pod', name: 'gone', uid: '00000000-0000-0000-0000-000000000000' };
      const refusals = await denials();
      await eve.patch('rollout', { metadata: { ownerReferences: [gone], finalizers: null } });
      await until("the garbage collector's refusal", async () => (await denials()) > refusals);
      await eve.patch('rollout', { metadata: { ownerReferences: null } });

      // What asks for more lets nothing through.
      await editStrategy(eve, { analysis: { checks: [{ name: 'crashes', pods: {} }] }, progressDeadlineSeconds: 900 });
      expect(await outcome(editStrategy(eve, { analysis: null }))).to.include('the analysis of Rollout/web');
      await eve.patch('rollout', { spec: { strategy: { paused: true } } });
      expect(await outcome(eve.patch('rollout', { spec: { strategy: { paused: null } } }))).to.include(
        'may not resume',
      );
      await ann.patch('rollout', { spec: { strategy: { paused: null } } });
      await app.pausedAt(1);
      expect(await newPods(app)).to.equal(1);

      await ann.approve();
      await app.pausedAt(2);
      await eve.command('abort');
      await app.ended('Aborted');
      for (const title of ['steps of its own', 'disabling', 'deleting the Rollout', 'a bypass'])
        expect(await outcome(WAYS[title](users)), `${title}, after an abort`).to.include('may not');
      await eve.annotate('sluice.dev/abort', null);
      await app.pausedAt(1);
      await setImage(eve, 'v1');
      // As in a rollback by Helm, the Rollout follows the template.
      await editStrategy(eve, { analysis: null });
      const { history } = await app.ended('Aborted', 'RolledBack');
      expect(history[1].actors.map(({ action, user }) => `${action} ${user.split(':').at(-1)}`)).to.deep.equal([
        'Approved ann',
        'Aborted eve',
      ]);

      for (const title of ['the promote annotation', 'disabling', 'a bypass', 'another label', 'a checkpoint'])
        expect(await outcome(WAYS[title](users)), `${title}, at rest`).to.include('may not');
      await editStrategy(eve, { steps: STEPS.slice(1) });
      await eve.delete('rollout');
      await app.gone();
      const { rollout } = app.manifests;
      const annotations = { 'sluice.dev/promote': history[0].revision };
      const promoted = { ...rollout, metadata: { ...rollout.metadata, ...app.name, annotations } };
      expect(await outcome(eve.client.create(app.types.rollout, promoted))).to.include('may not promote');
    });
  }

  it('needs an approver of each policy, and lets the namespace be deleted', async () => {
    const { app, ann } = await releasing({ approvers: APPROVERS });
    await setPolicy(app, { approvers: { groups: ['security'] } }, `${app.namespace}-too`);
    await app.reach('both policies', ({ policies }) => policies.length === 2);
    expect(await outcome(ann.approve())).to.include(
      `RolloutPolicy/${app.namespace}-too leaves that to the group security.`,
    );
    await cluster.client.delete(NAMESPACES, { name: app.namespace });
    await until('the namespace to go', async () => !(await cluster.client.get(NAMESPACES, { name: app.namespace })));
  });

  it('holds a release until a freeze ends, or an approver lets it through', async () => {
    const freezeFor = (ms) => [
      { from: '2020-01-01T00:00:00Z', to: new Date(Date.now() + ms).toISOString(), reason: 'a sale' },
    ];
    const defaults = { steps: STEPS, notifications: [{ name: 'platform', url: receiver.url }] };
    const required = { hooks: [{ name: 'gate', when: 'BeforePromotion', url: receiver.url }] };
    const { app, eve, ann } = await install({ approvers: APPROVERS, defaults, freezes: freezeFor(3_600_000) });
    const frozen = () => app.reach('the freeze', ({ waitingFor }) => waitingFor?.reason === 'Freeze');
    await setImage(eve, 'v2');
    await frozen();
    expect(await newPods(app)).to.equal(0);
    const freezes = freezeFor(2000);
    await setPolicy(app, { approvers: APPROVERS, defaults, required, freezes });
    await app.pausedAt(1);
    const [pod] = await app.pods();
    expect(Date.parse(pod.metadata.creationTimestamp) + 1000).to.be.above(Date.parse(freezes[0].to));

    await setPolicy(app, { freezes: freezeFor(3_600_000) }, `${app.namespace}-too`);
    await app.reach('both policies', ({ policies }) => policies.length === 2);
    await setImage(eve, 'v3');
    await frozen();
    await ann.command('override');
    await app.pausedAt(1);
    await ann.command('promote');
    const { history } = await app.ended('Superseded', 'Promoted');
    expect(history[0]).to.include({ overridden: true });
    expect(history[0].actors.map(({ action, user }) => `${action} ${user}`)).to.deep.equal([
      `Overridden ${ANN}`,
      `Promoted ${ANN}`,
    ]);
    await until('the default notification', () => receiver.json().some(({ event }) => event === 'Promoted'));
    expect(receiver.json().filter(({ hook }) => hook === 'gate')).to.have.length(1);
    expect(
      await outcome(editStrategy(eve, { notifications: defaults.notifications })),
      "the policy's reach",
    ).to.include('--allowed-hosts');
    expect(strategyIn(await app.get('rollout'))).to.have.all.keys('enableExtraWorkloadForCanary');
  });

  inMatrix(it)('is edited with no write to 1,000 idle Rollouts', async function () {
    this.timeout(900_000);
    const { app, eve } = await install({});
    const { deployment, rollout } = app.manifests;
    for (let index = 0; index < 1000; index++) {
      const name = `idle-${index}`;
      await app.apply([
        { ...deployment, metadata: { name }, spec: { ...deployment.spec, replicas: 0 } },
        {
          ...rollout,
          metadata: { ...rollout.metadata, name },
          spec: { ...rollout.spec, workloadRef: { ...rollout.spec.workloadRef, name } },
        },
      ]);
    }
    const reconciles = async () => ({
      count: await metric('sluice_reconcile_duration_seconds_count'),
      waiting: await metric('sluice_queue_depth'),
    });
    await until(
      'every label',
      async () => (await app.list(app.types.deployment, `policy.sluice.dev/${app.namespace}`)).length === 1001,
    );
    await until('rest', async () => (await reconciles()).waiting === 0);
    const [writes, { count }] = [app.writes().length, await reconciles()];
    const required = { checks: [{ name: 'crashes', pods: {} }] };
    await setPolicy(app, {
      defaults: { steps: STEPS.slice(1) },
      required,
      approvers: APPROVERS,
      windows: [{ from: '09:00', to: '10:00' }],
    });
    await until('each to be looked at', async () => {
      const now = await reconciles();
      return now.count >= count + 1001 && now.waiting === 0;
    });
    expect(await outcome(eve.command('promote'))).to.include('may not');
    expect(app.writes().slice(writes)).to.deep.equal([]);
  });

  it("takes anyone's abort and an approver's bypass while no replica is up, and nothing else", async () => {
    const [users, idle, free] = [
      await releasing({ approvers: APPROVERS }),
      await install({ approvers: APPROVERS }),
      await install({}),
    ];
    const { app, eve, ann } = users;
    await until('the approvers to be published', async () =>
      JSON.stringify(await cluster.client.get(VALIDATING, { name: 'sluice' })).includes(free.app.namespace),
    );
    await cluster.controller.kill('SIGKILL');
    for (const [title, way] of Object.entries(WAYS))
      expect(await outcome(way(users)), title).to.match(/failed calling webhook|conversion webhook/);
    expect(await outcome(label(eve, 'deployment', { [`policy.sluice.dev/${app.namespace}`]: null }))).to.include(
      'guard-workload-approvers',
    );
    await label(eve, 'deployment', { 'helm.sh/chart': 'web-2' });
    await ann.command('approve', '/1');
    await eve.command('abort');

    const bypass = { annotations: { [BYPASS]: 'true' } };
    expect(await outcome(setImage(idle.eve, 'fix', bypass))).to.include('guard-workload-approvers');
    await idle.ann.patch('deployment', { metadata: bypass });
    await setImage(idle.eve, 'fix');
    await setImage(free.eve, 'fix', bypass);
    await Promise.all([idle.app.untilPodsRun('fix'), free.app.untilPodsRun('fix')]);
    await cluster.controller.start();
    await app.ended('Aborted');
  });

  it('holds every release while the controller may not read the policies', async () => {
    const { app } = await releasing();
    const role = readConfig('install/sluice.yaml').find(
      ({ kind, metadata }) => kind === 'ClusterRole' && metadata.name === 'sluice-webhooks',
    );
    role.rules[0].verbs.push('create');
    await cluster.controller.kill('SIGKILL');
    await cluster.sandbox.apply([
      { ...role, rules: role.rules.filter(({ resources }) => !resources.includes('namespaces')) },
    ]);
    await cluster.controller.start();
    await app.command('promote');
    const { message } = await app.stalledBy('PolicyUnreadable');
    expect(message).to.include('is at step 1').and.include('namespaces is forbidden');
    await cluster.sandbox.apply([role]);
    await app.ended('Promoted');
  });
});
