import { expect } from 'chai';
import { DEPLOYMENTS, REPLICA_SETS } from '../../../src/core/objects/kinds.js';
import { ownerReference } from '../../../src/core/objects/metadata.js';
import { conditionOf } from '../../../src/simulator/native/conditions.js';
import { template } from './namespace.js';

const REVISION = 'deployment.kubernetes.io/revision';
const DESIRED = 'deployment.kubernetes.io/desired-replicas';
const MAX = 'deployment.kubernetes.io/max-replicas';

const annotationOfSets = async (ns, key) =>
  Object.fromEntries(
    Object.entries(await ns.replicaSets()).map(([image, set]) => [image, set.metadata.annotations[key]]),
  );

async function roll(ns, tag) {
  await ns.deploy(DEPLOYMENTS, tag);
  await ns.becomes(() => ns.tags(), `${tag},${tag}`);
}

export function deploymentContract(it) {
  it('scales a paused Deployment without rolling it, and rolls it once resumed', async (ns) => {
    await ns.deployment();
    await ns.change(
      DEPLOYMENTS,
      'web',
      (draft) => (draft.spec = { paused: true, replicas: 3, template: template('web:v2') }),
    );
    await ns.until('three old pods', async () => (await ns.get(DEPLOYMENTS)).status.availableReplicas === 3);
    expect(await ns.sizes()).to.deep.equal({ 'web:v1': 3 });
    await ns.change(DEPLOYMENTS, 'web', (draft) => (draft.spec = { paused: false }));
    await ns.until('the update', async () => (await ns.sizes())['web:v1'] === 0);
    expect(await ns.sizes()).to.deep.equal({ 'web:v1': 0, 'web:v2': 3 });
  });

  it('leaves a split alone when paused under Recreate, until the full side has desired-replicas', async (ns) => {
    await ns.deployment();
    await ns.change(
      DEPLOYMENTS,
      'web',
      (draft) =>
        (draft.spec = {
          paused: true,
          strategy: { type: 'Recreate', rollingUpdate: null },
          template: template('web:v2'),
        }),
    );
    await ns.observed();
    const { spec, ...owner } = await ns.get(DEPLOYMENTS);
    const labels = { app: 'web', 'pod-template-hash': 'ours' };
    const set = {
      replicas: 2,
      selector: { matchLabels: labels },
      template: { ...spec.template, metadata: { labels } },
    };
    await ns.create(
      REPLICA_SETS,
      { apiVersion: 'apps/v1', kind: 'ReplicaSet', spec: set },
      { name: 'web-ours', labels, ownerReferences: [{ ...ownerReference(owner), controller: true }] },
    );
    await ns.until('both sides', async () => (await ns.get(DEPLOYMENTS)).status.availableReplicas === 4);
    expect([await ns.sizes(), (await ns.get(DEPLOYMENTS)).status.updatedReplicas]).to.deep.equal([
      { 'web:v1': 2, 'web:v2': 2 },
      2,
    ]);
    await ns.change(REPLICA_SETS, 'web-ours', (draft) => (draft.metadata.annotations = { [DESIRED]: '2' }));
    await ns.until('the old side to be emptied', async () => (await ns.sizes())['web:v1'] === 0);
  });

  it('numbers the templates, gives an earlier one the next number, and counts no generation for that', async (ns) => {
    await ns.deployment();
    await roll(ns, 'v2');
    await roll(ns, 'v1');
    await ns.becomes(async () => (await ns.get(DEPLOYMENTS)).metadata.annotations[REVISION], '3');
    expect(await annotationOfSets(ns, REVISION)).to.deep.equal({ 'web:v1': '3', 'web:v2': '2' });
    expect((await ns.get(DEPLOYMENTS)).metadata.generation).to.equal(3);
  });

  it('copies annotations to the ReplicaSet of its template, also when paused, and never removes one', async (ns) => {
    await ns.deployment();
    await roll(ns, 'v2');
    await ns.patch(DEPLOYMENTS, { metadata: { annotations: { a: 'b' } }, spec: { paused: true } });
    await ns.becomes(() => annotationOfSets(ns, 'a'), { 'web:v1': undefined, 'web:v2': 'b' });
    await ns.patch(DEPLOYMENTS, { metadata: { annotations: { a: null, c: 'd' } } });
    await ns.becomes(() => annotationOfSets(ns, 'c'), { 'web:v1': undefined, 'web:v2': 'd' });
    expect(await annotationOfSets(ns, 'a')).to.include({ 'web:v2': 'b' });
  });

  it('drops the lowest revisions beyond its history limit, after an update and while paused', async (ns) => {
    await ns.deployment({ revisionHistoryLimit: 1 });
    for (const tag of ['v2', 'v1', 'v3']) await roll(ns, tag);
    await ns.becomes(() => ns.sizes(), { 'web:v1': 0, 'web:v3': 2 });
    await ns.patch(DEPLOYMENTS, { spec: { paused: true, revisionHistoryLimit: 0 } });
    await ns.becomes(() => ns.sizes(), { 'web:v3': 2 });
  });

  it('when paused with no pods, grows the ReplicaSet of its template, or else the one made last', async (ns) => {
    // This keeps the two sets from being made in the same second.
    await ns.deployment({ minReadySeconds: 2 });
    await ns.becomes(async () => (await ns.get(DEPLOYMENTS)).status.availableReplicas, 2);
    await roll(ns, 'v2');
    await roll(ns, 'v1');
    for (const [tag, grown] of [
      ['v1', 'web:v1'],
      ['v3', 'web:v2'],
    ]) {
      await ns.patch(DEPLOYMENTS, { spec: { paused: true, replicas: 0 } });
      await ns.deploy(DEPLOYMENTS, tag);
      await ns.becomes(() => ns.sizes(), { 'web:v1': 0, 'web:v2': 0 });
      await ns.cluster.scale(DEPLOYMENTS, ns.at('web'), 2);
      await ns.becomes(() => ns.sizes(), { 'web:v1': 0, 'web:v2': 0, [grown]: 2 });
    }
  });

  it('scales the sides of an update in proportion', async (ns) => {
    await ns.deployment({ replicas: 10, strategy: { rollingUpdate: { maxSurge: 3, maxUnavailable: 2 } } });
    await ns.deploy(DEPLOYMENTS, 'missing');
    await ns.becomes(() => ns.sizes(), { 'web:v1': 8, 'web:missing': 5 });
    await ns.patch(DEPLOYMENTS, { spec: { paused: true } });
    for (const [replicas, old, updated] of [
      [15, 11, 7],
      [4, 4, 3],
    ]) {
      await ns.cluster.scale(DEPLOYMENTS, ns.at('web'), replicas);
      await ns.becomes(() => ns.sizes(), { 'web:v1': old, 'web:missing': updated });
      expect(Object.values(await annotationOfSets(ns, DESIRED))).to.deep.equal(Array(2).fill(`${replicas}`));
      expect(Object.values(await annotationOfSets(ns, MAX))).to.deep.equal(Array(2).fill(`${replicas + 3}`));
    }
  });

  it('starts no update while its one ReplicaSet has the right size and another desired-replicas', async (ns) => {
    await ns.deployment();
    const { name } = (await ns.replicaSets())['web:v1'].metadata;
    const desire = (value) =>
      ns.change(REPLICA_SETS, name, (draft) => (draft.metadata.annotations = { [DESIRED]: value }));
    await desire('5');
    // The controller's cache has the annotation once it has seen a later change to the same set.
    await ns.patch(DEPLOYMENTS, { metadata: { annotations: { a: 'b' } } });
    await ns.becomes(() => annotationOfSets(ns, 'a'), { 'web:v1': 'b' });
    await ns.deploy(DEPLOYMENTS, 'v2');
    await ns.observed();
    expect(await ns.sizes()).to.deep.equal({ 'web:v1': 2 });
    await desire('2');
    await ns.becomes(() => ns.tags(), 'v2,v2');
  });

  it('counts a pod as available once it has been ready for minReadySeconds, which only the newest set gets', async (ns) => {
    const available = async () => (await ns.get(DEPLOYMENTS)).status.availableReplicas;
    await ns.twoSides(2);
    await ns.becomes(async () => (await ns.get(DEPLOYMENTS)).status.readyReplicas, 4);
    expect(await available()).to.equal(2);
    const readyAt = Math.max(
      ...(await ns.readyPods()).map((pod) => Date.parse(conditionOf(pod, 'Ready').lastTransitionTime)),
    );
    await ns.patch(DEPLOYMENTS, { spec: { minReadySeconds: 3 } });
    await ns.becomes(() => ns.tags(), 'v2,v2');
    expect(ns.cluster.now() - readyAt).to.be.at.least(3000);
  });
}
