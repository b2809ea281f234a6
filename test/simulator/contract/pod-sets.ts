import { expect } from 'chai';
import { DAEMON_SETS, isObserved, STATEFUL_SETS } from '../../../src/core/api/workload-kinds.js';
import { CONTROLLER_REVISIONS, PODS } from '../../../src/core/objects/kinds.js';
import { tagOf } from '../../../src/sandbox/pod-server.js';
import { sample } from '../../support/sample.js';
import { conditionOf } from '../../../src/simulator/native/conditions.js';
import { template } from './namespace.js';

const images = async (ns) =>
  (await ns.readyPods())
    .sort((a, b) => a.metadata.name.localeCompare(b.metadata.name))
    .map(tagOf)
    .join();
const deletePod = async (ns, image) =>
  ns.cluster.delete(PODS, (await ns.list(PODS)).find(({ spec }) => spec.containers[0].image === image).metadata);
const readySince = (pod) => Date.parse(conditionOf(pod, 'Ready').lastTransitionTime);
const SURGE = { updateStrategy: { rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } } };

/** StatefulSets and DaemonSets. */
export function podSetContract(it) {
  it("updates a StatefulSet's pods from its partition up, and makes a lower one anew on the current revision", async (ns) => {
    const partition = (value) => ({ updateStrategy: { rollingUpdate: { partition: value } } });
    await ns.create(STATEFUL_SETS, sample({ style: 'statefulSet', replicas: 2, preStop: 1 }).deployment);
    await ns.until(
      'two pods',
      async () => (await images(ns)) === 'v1,v1' && (await ns.get(STATEFUL_SETS)).status.currentRevision,
    );
    await ns.change(STATEFUL_SETS, 'web', (draft) => (draft.spec = { ...partition(1), template: template('web:v2') }));
    await ns.until('the higher pod', async () => (await images(ns)) === 'v1,v2');
    await ns.change(STATEFUL_SETS, 'web', (draft) => (draft.spec = partition(32767)));
    await ns.until('the partition to be observed', async () => isObserved(await ns.get(STATEFUL_SETS)));
    await deletePod(ns, 'web:v2');
    await ns.until('the old revision', async () => (await images(ns)) === 'v1,v1');
    const { status } = await ns.get(STATEFUL_SETS);
    expect((await ns.list(PODS)).map(({ metadata }) => metadata.labels['controller-revision-hash'])).to.deep.equal(
      Array(2).fill(status.currentRevision),
    );
    expect(status.updateRevision).not.to.equal(status.currentRevision);
  });

  it('replaces only the deleted pods of a DaemonSet under OnDelete, with its present template', async (ns) => {
    await ns.create(DAEMON_SETS, sample({ style: 'daemonSet', preStop: 1 }).deployment);
    await ns.until('a pod on each node', async () => (await images(ns)) === 'v1,v1,v1,v1');
    await ns.change(
      DAEMON_SETS,
      'web',
      (draft) => (draft.spec = { updateStrategy: { type: 'OnDelete' }, template: template('web:v2') }),
    );
    await ns.until('the template to be observed', async () => isObserved(await ns.get(DAEMON_SETS)));
    await deletePod(ns, 'web:v1');
    await ns.until('the replacement', async () => (await images(ns)).includes('v2'));
    expect((await images(ns)).split(',').sort()).to.deep.equal(['v1', 'v1', 'v1', 'v2']);
  });

  for (const type of [STATEFUL_SETS, DAEMON_SETS]) {
    it(`drops a ${type.kind}'s revision beyond its history limit, but only with its last pod`, async (ns) => {
      const revisions = async () =>
        (await ns.list(CONTROLLER_REVISIONS))
          .map(({ data, revision }) => `${revision} ${tagOf(data.spec.template)}`)
          .sort();
      await ns.workload(type, { revisionHistoryLimit: 0, updateStrategy: { type: 'OnDelete' } });
      await ns.deploy(type, 'v2');
      await ns.observed(type);
      expect(await revisions()).to.deep.equal(['1 v1', '2 v2']);
      await ns.patch(type, { spec: { updateStrategy: { type: 'RollingUpdate' } } });
      await ns.becomes(revisions, ['2 v2']);
    });
  }

  it("starts a StatefulSet's next pod once the last has been ready for minReadySeconds", async (ns) => {
    await ns.workload(STATEFUL_SETS, { minReadySeconds: 2 });
    const { metadata } = await ns.get(PODS, 'web-1');
    expect(Date.parse(metadata.creationTimestamp) - readySince(await ns.get(PODS, 'web-0'))).to.be.at.least(2000);
  });

  it("with maxSurge, starts a node's new pod beside its old one, which goes once that is available", async (ns) => {
    await ns.workload(DAEMON_SETS, SURGE);
    await ns.deploy(DAEMON_SETS, 'v2');
    let fewest = 4;
    await ns.until('the update', async () => {
      fewest = Math.min(fewest, new Set((await ns.readyPods()).map(({ spec }) => spec.nodeName)).size);
      return (await ns.tags()) === 'v2,v2,v2,v2';
    });
    expect(fewest, 'the fewest nodes with a ready pod').to.equal(4);
    await ns.deploy(DAEMON_SETS, 'missing');
    await ns.becomes(() => ns.tags(), 'missing,v2,v2,v2,v2');
  });

  it('replaces one pod of a DaemonSet at a time, and all at once that have not been ready for minReadySeconds', async (ns) => {
    await ns.workload(DAEMON_SETS);
    await ns.deploy(DAEMON_SETS, 'missing');
    await ns.becomes(() => ns.tags(), 'missing,v1,v1,v1');
    await ns.patch(DAEMON_SETS, { spec: { minReadySeconds: 3600 } });
    await ns.becomes(() => ns.tags(), 'missing,missing,missing,missing');
  });

  it('runs a DaemonSet on a node that is new, and on one that is cordoned', async (ns) => {
    const nodes = await ns.cluster.nodes();
    await ns.workload(DAEMON_SETS, {}, nodes.placement);
    await nodes.cordon(nodes.names[0]);
    await ns.cluster.delete(PODS, (await ns.list(PODS)).find(({ spec }) => spec.nodeName === nodes.names[0]).metadata);
    await nodes.add(1);
    await ns.becomes(async () => (await ns.readyPods()).map(({ spec }) => spec.nodeName).sort(), nodes.names);
    await ns.becomes(async () => (await ns.get(DAEMON_SETS)).status.desiredNumberScheduled, 5);
  });
}
