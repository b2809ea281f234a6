import { expect } from 'chai';
import { ROLLOUTS } from '../../src/core/api/rollout.js';
import { DAEMON_SETS, isObserved, STATEFUL_SETS } from '../../src/core/api/workload-kinds.js';
import {
  DEPLOYMENTS,
  ENDPOINT_SLICES,
  HTTP_ROUTES,
  NAMESPACES,
  PODS,
  REPLICA_SETS,
  SERVICES,
} from '../../src/core/objects/kinds.js';
import { addFinalizer, ownerReference, removeFinalizer } from '../../src/core/objects/metadata.js';
import { isReady } from '../../src/core/objects/pods.js';
import { edit, remove } from '../../src/core/objects/write.js';
import { sample } from '../support/sample.js';

const DESIRED = 'deployment.kubernetes.io/desired-replicas';

/**
 * What Sluice relies on in Kubernetes. `api()` gives get, list, create, write and delete,
 * and `until(what, check)`, which lets the cluster's controllers run.
 */
export function describeContract(api) {
  let count = 0;
  let namespace;
  const at = (name) => ({ namespace, name });
  const get = (type, name = 'web') => api().get(type, at(name));
  const list = (type) => api().list(type, namespace);
  const create = (type, object, metadata) =>
    api().create(type, { ...object, metadata: { ...object.metadata, namespace, ...metadata } });
  const until = (what, check) => api().until(what, check);
  const codeOf = (attempt) =>
    (async () => attempt())().then(
      () => 200,
      ({ code }) => code,
    );
  const change = (type, name, mutate) => {
    const { patch, ...write } = edit(type, { metadata: at(name) }, mutate);
    return api().write({ ...write, patch });
  };
  const service = (name, metadata) => create(SERVICES, sample().service, { name, ...metadata });
  const sizes = async () =>
    Object.fromEntries(
      (await list(REPLICA_SETS)).map(({ spec }) => [spec.template.spec.containers[0].image, spec.replicas]),
    );
  const template = (image) => ({ spec: { containers: [{ name: 'web', image }] } });

  async function deployment() {
    await create(DEPLOYMENTS, sample({ replicas: 2, preStop: 1 }).deployment);
    await until('two ready pods', async () => (await get(DEPLOYMENTS)).status?.availableReplicas === 2);
  }

  async function observed() {
    await until('the Deployment to be observed', async () => {
      const { metadata, status } = await get(DEPLOYMENTS);
      return status.observedGeneration === metadata.generation;
    });
  }

  beforeEach(() =>
    api().create(NAMESPACES, {
      apiVersion: 'v1',
      kind: 'Namespace',
      metadata: { name: (namespace = `contract-${++count}`) },
    }),
  );

  it('refuses a second create, a stale patch, a wrong UID and a missing object', async () => {
    const first = await service('web');
    await api().write(edit(SERVICES, first, (draft) => (draft.metadata.labels = { a: 'b' })));
    const codes = [
      await codeOf(() => service('web')),
      await codeOf(() => api().write(edit(SERVICES, first, (draft) => (draft.metadata.labels = { c: 'd' })))),
      await codeOf(() => api().write({ ...remove(SERVICES, first), uid: 'other' })),
      await codeOf(() => change(SERVICES, 'absent', (draft) => (draft.spec = { type: 'ClusterIP' }))),
    ];
    expect(codes).to.deep.equal([409, 409, 409, 404]);
  });

  it('drops status on create, keeps spec and status apart, and counts generations by spec', async () => {
    const status = { currentStepIndex: 1, currentStepState: 'x' };
    const created = await create(ROLLOUTS, { ...sample().rollout, status });
    expect([created.status, created.metadata.generation, created.spec.disabled]).to.deep.equal([undefined, 1, false]);
    await api().write(
      edit(
        ROLLOUTS,
        created,
        (draft) => Object.assign(draft, { status, spec: { ...draft.spec, disabled: true } }),
        'status',
      ),
    );
    await change(ROLLOUTS, 'web', (draft) =>
      Object.assign(draft, {
        status: { currentStepIndex: 2 },
        metadata: { ...draft.metadata, annotations: { a: 'b' } },
      }),
    );
    const before = await get(ROLLOUTS);
    expect([before.status, before.spec.disabled, before.metadata.generation]).to.deep.equal([status, false, 1]);
    await change(ROLLOUTS, 'web', (draft) => (draft.spec = { disabled: false }));
    expect((await get(ROLLOUTS)).metadata.resourceVersion).to.equal(before.metadata.resourceVersion);
    await change(ROLLOUTS, 'web', (draft) => (draft.spec = { disabled: true }));
    expect((await get(ROLLOUTS)).metadata.generation).to.equal(2);
  });

  it("applies a route's defaults", async () => {
    const { route } = sample({
      edit: ({ route }) => route.spec.rules.push({ matches: [{ headers: [{ name: 'a', value: 'b' }] }] }),
    });
    const path = { type: 'PathPrefix', value: '/' };
    expect((await create(HTTP_ROUTES, route)).spec.rules).to.deep.equal([
      { matches: [{ path }], backendRefs: [{ group: '', kind: 'Service', name: 'web', port: 80, weight: 1 }] },
      { matches: [{ path, headers: [{ type: 'Exact', name: 'a', value: 'b' }] }] },
    ]);
  });

  it('fails a finalizer patch made from a stale list, adds none during deletion, and deletes with the last', async () => {
    const bare = await create(ROLLOUTS, sample().rollout);
    await api().write(addFinalizer(ROLLOUTS, bare, 'example.com/a'));
    expect(await codeOf(() => api().write(addFinalizer(ROLLOUTS, bare, 'example.com/b')))).to.equal(422);
    await api().write(addFinalizer(ROLLOUTS, await get(ROLLOUTS), 'example.com/b'));
    const both = await get(ROLLOUTS);
    await api().delete(ROLLOUTS, at('web'));
    expect(await codeOf(() => api().write(addFinalizer(ROLLOUTS, both, 'example.com/c')))).to.equal(422);
    await api().write(removeFinalizer(ROLLOUTS, both, 'example.com/a'));
    expect(await codeOf(() => api().write(removeFinalizer(ROLLOUTS, both, 'example.com/a')))).to.equal(422);
    await api().write(removeFinalizer(ROLLOUTS, await get(ROLLOUTS), 'example.com/b'));
    expect(await get(ROLLOUTS)).to.equal(undefined);
  });

  for (const [propagation, survivors] of Object.entries({
    Background: ['shared'],
    Foreground: ['shared'],
    Orphan: ['shared', 'sole'],
  })) {
    it(`${propagation} deletion leaves ${survivors.join(' and ')}, with no reference to the owner`, async () => {
      const owner = await create(ROLLOUTS, sample().rollout);
      const second = await service('second');
      await service('sole', { ownerReferences: [ownerReference(owner)] });
      await service('shared', { ownerReferences: [ownerReference(owner), ownerReference(second)] });
      await api().delete(ROLLOUTS, at('web'), propagation);
      await until(
        'the collector',
        async () =>
          !(await get(ROLLOUTS)) &&
          !JSON.stringify((await list(SERVICES)).map(({ metadata }) => metadata.ownerReferences)).includes('Rollout'),
      );
      expect((await list(SERVICES)).map(({ metadata }) => metadata.name).sort()).to.deep.equal([
        'second',
        ...survivors,
      ]);
    });
  }

  it('creates nothing in a terminating namespace, and deletes what is in it', async () => {
    await create(ROLLOUTS, sample().rollout, { finalizers: ['example.com/a'] });
    await api().delete(NAMESPACES, { name: namespace });
    await until('the Rollout to be deleted', async () => (await get(ROLLOUTS)).metadata.deletionTimestamp);
    expect(await codeOf(() => service('late'))).to.equal(403);
  });

  it('scales a paused Deployment without rolling it, and rolls it once resumed', async () => {
    await deployment();
    await change(
      DEPLOYMENTS,
      'web',
      (draft) => (draft.spec = { paused: true, replicas: 3, template: template('web:v2') }),
    );
    await until('three old pods', async () => (await get(DEPLOYMENTS)).status.availableReplicas === 3);
    expect(await sizes()).to.deep.equal({ 'web:v1': 3 });
    await change(DEPLOYMENTS, 'web', (draft) => (draft.spec = { paused: false }));
    await until('the update', async () => (await sizes())['web:v1'] === 0);
    expect(await sizes()).to.deep.equal({ 'web:v1': 0, 'web:v2': 3 });
  });

  it('leaves a split alone when paused under Recreate, until the full side has desired-replicas', async () => {
    await deployment();
    await change(
      DEPLOYMENTS,
      'web',
      (draft) =>
        (draft.spec = {
          paused: true,
          strategy: { type: 'Recreate', rollingUpdate: null },
          template: template('web:v2'),
        }),
    );
    await observed();
    const { spec, ...owner } = await get(DEPLOYMENTS);
    const labels = { app: 'web', 'pod-template-hash': 'ours' };
    const set = {
      replicas: 2,
      selector: { matchLabels: labels },
      template: { ...spec.template, metadata: { labels } },
    };
    await create(
      REPLICA_SETS,
      { apiVersion: 'apps/v1', kind: 'ReplicaSet', spec: set },
      { name: 'web-ours', labels, ownerReferences: [{ ...ownerReference(owner), controller: true }] },
    );
    await until('both sides', async () => (await get(DEPLOYMENTS)).status.availableReplicas === 4);
    expect([await sizes(), (await get(DEPLOYMENTS)).status.updatedReplicas]).to.deep.equal([
      { 'web:v1': 2, 'web:v2': 2 },
      2,
    ]);
    await change(REPLICA_SETS, 'web-ours', (draft) => (draft.metadata.annotations = { [DESIRED]: '2' }));
    await until('the old side to be emptied', async () => (await sizes())['web:v1'] === 0);
  });

  const images = async () =>
    (await list(PODS))
      .filter(isReady)
      .sort((a, b) => a.metadata.name.localeCompare(b.metadata.name))
      .map(({ spec }) => spec.containers[0].image.slice(4))
      .join();
  const deletePod = async (image) =>
    api().delete(PODS, (await list(PODS)).find(({ spec }) => spec.containers[0].image === image).metadata);

  it("updates a StatefulSet's pods from its partition up, and makes a lower one anew on the current revision", async () => {
    const partition = (value) => ({ updateStrategy: { rollingUpdate: { partition: value } } });
    await create(STATEFUL_SETS, sample({ style: 'statefulSet', replicas: 2, preStop: 0 }).deployment);
    await until(
      'two pods',
      async () => (await images()) === 'v1,v1' && (await get(STATEFUL_SETS)).status.currentRevision,
    );
    await change(STATEFUL_SETS, 'web', (draft) => (draft.spec = { ...partition(1), template: template('web:v2') }));
    await until('the higher pod', async () => (await images()) === 'v1,v2');
    await change(STATEFUL_SETS, 'web', (draft) => (draft.spec = partition(32767)));
    await until('the partition to be observed', async () => isObserved(await get(STATEFUL_SETS)));
    await deletePod('web:v2');
    await until('the old revision', async () => (await images()) === 'v1,v1');
    const { status } = await get(STATEFUL_SETS);
    expect((await list(PODS)).map(({ metadata }) => metadata.labels['controller-revision-hash'])).to.deep.equal(
      Array(2).fill(status.currentRevision),
    );
    expect(status.updateRevision).not.to.equal(status.currentRevision);
  });

  it('replaces only the deleted pods of a DaemonSet under OnDelete, with its present template', async () => {
    await create(DAEMON_SETS, sample({ style: 'daemonSet', preStop: 0 }).deployment);
    await until('a pod on each node', async () => (await images()) === 'v1,v1,v1,v1');
    await change(
      DAEMON_SETS,
      'web',
      (draft) => (draft.spec = { updateStrategy: { type: 'OnDelete' }, template: template('web:v2') }),
    );
    await until('the template to be observed', async () => isObserved(await get(DAEMON_SETS)));
    await deletePod('web:v1');
    await until('the replacement', async () => (await images()).includes('v2'));
    expect((await images()).split(',').sort()).to.deep.equal(['v1', 'v1', 'v1', 'v2']);
  });

  it('lists ready pods by selector, and keeps a deleted pod, unready, for its preStop', async () => {
    await deployment();
    await service('web');
    const listedAs = async (condition) =>
      (await list(ENDPOINT_SLICES))
        .flatMap(({ endpoints }) => endpoints ?? [])
        .filter(({ conditions }) => conditions[condition]);
    const ready = () => listedAs('ready');
    await until('two endpoints', async () => (await ready()).length === 2);
    const pods = await list(PODS);
    expect((await ready()).map(({ targetRef }) => targetRef.uid)).to.have.members(
      pods.map(({ metadata }) => metadata.uid),
    );
    await api().delete(PODS, pods[0].metadata);
    expect(isReady(await get(PODS, pods[0].metadata.name))).to.equal(false);
    await until('a terminating endpoint', async () => (await listedAs('terminating')).length === 1);
    await until('it to go', async () => !(await get(PODS, pods[0].metadata.name)));
    await change(SERVICES, 'web', (draft) => (draft.spec = { selector: { none: 'x' } }));
    await until('no endpoint', async () => (await ready()).length === 0);
  });
}
