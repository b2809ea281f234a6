import { expect } from 'chai';
import { DAEMON_SETS, STATEFUL_SETS } from '../../../src/core/api/workload-kinds.js';
import { DEPLOYMENTS, EVENTS, PODS, REPLICA_SETS } from '../../../src/core/objects/kinds.js';
import { RESOURCE_QUOTAS } from '../../support/explorer/simulator/quotas.js';
import { conditionOf } from '../../../src/simulator/native/conditions.js';
import { podQuota } from '../../support/sandbox/manifests.js';
import { LINGERING } from './namespace.js';

const FULL = 'is forbidden: exceeded quota: web, requested: pods=1, used: pods=2, limited: pods=2';

const used = async (ns) => (await ns.get(RESOURCE_QUOTAS)).status?.used?.pods;
const failure = async (ns, type) => conditionOf((await ns.list(type))[0], 'ReplicaFailure');

async function limitPods(ns, pods) {
  await ns.create(RESOURCE_QUOTAS, podQuota(pods));
  await ns.becomes(() => used(ns), String((await ns.list(PODS)).length));
}

async function failedCreate(ns) {
  const find = async () => (await ns.list(EVENTS)).find(({ reason }) => reason === 'FailedCreate');
  await ns.until('an Event', find);
  return find();
}

/** Pods that the API server refuses. */
export function refusalContract(it) {
  it('shows a full quota on the ReplicaSet and the Deployment, until it is raised', async (ns) => {
    await ns.deployment();
    await limitPods(ns, 2);
    await ns.cluster.scale(DEPLOYMENTS, ns.at('web'), 3);
    await ns.until('the condition', () => failure(ns, DEPLOYMENTS));
    const pod = 'pods "web-[\\w-]+"';
    for (const type of [REPLICA_SETS, DEPLOYMENTS]) {
      const condition = await failure(ns, type);
      expect(condition).to.include({ status: 'True', reason: 'FailedCreate' });
      expect(condition.message).to.match(new RegExp(`^${pod} ${FULL}$`));
    }
    const { involvedObject, type, message } = await failedCreate(ns);
    const [{ metadata }] = await ns.list(REPLICA_SETS);
    expect(involvedObject).to.include({
      apiVersion: 'apps/v1',
      kind: 'ReplicaSet',
      name: metadata.name,
      uid: metadata.uid,
    });
    expect(`${type} ${message}`).to.match(new RegExp(`^Warning Error creating: ${pod} ${FULL}$`));

    await ns.patch(RESOURCE_QUOTAS, podQuota(3));
    await ns.becomes(
      async () => [await used(ns), await failure(ns, REPLICA_SETS), await failure(ns, DEPLOYMENTS)],
      ['3', undefined, undefined],
    );
  });

  it('gives a paused Deployment no ReplicaFailure, and takes none away', async (ns) => {
    const replicas = async () => (await ns.get(DEPLOYMENTS)).status.replicas;
    await ns.deployment();
    await limitPods(ns, 3);
    await ns.patch(DEPLOYMENTS, { spec: { paused: true, replicas: 4 } });
    await ns.until(
      "the ReplicaSet's condition",
      async () => (await failure(ns, REPLICA_SETS)) && (await replicas()) === 3,
    );
    expect(await failure(ns, DEPLOYMENTS)).to.equal(undefined);
    await ns.patch(DEPLOYMENTS, { spec: { paused: false } });
    await ns.until("the Deployment's condition", () => failure(ns, DEPLOYMENTS));
    await ns.patch(DEPLOYMENTS, { spec: { paused: true } });
    await ns.observed();
    await ns.patch(RESOURCE_QUOTAS, podQuota(4));
    await ns.becomes(async () => [await replicas(), await failure(ns, REPLICA_SETS)], [4, undefined]);
    expect(await failure(ns, DEPLOYMENTS)).to.include({ status: 'True' });
  });

  it('counts a terminating pod against a quota, and no failed one', async (ns) => {
    await ns.deployment({}, LINGERING);
    await limitPods(ns, 2);
    const [first, second] = await ns.list(PODS);
    await ns.cluster.delete(PODS, first.metadata);
    expect((await failedCreate(ns)).message).to.include(FULL);
    await ns.cluster.failPod(second.metadata);
    await ns.becomes(
      async () => [(await ns.readyPods()).length, (await ns.list(PODS)).length, await used(ns)],
      [2, 3, '2'],
    );
  });

  for (const [type, text] of [
    [
      STATEFUL_SETS,
      /^create Pod (web-\d) in StatefulSet web failed error: pods "\1" is forbidden: violates PodSecurity/,
    ],
    [DAEMON_SETS, /^Error creating: pods "web-\w+" is forbidden: violates PodSecurity/],
  ]) {
    it(`shows a policy's refusal of a ${type.kind}'s pod only in an Event, and makes the pod once it may`, async (ns) => {
      await ns.workload(type);
      const pods = await ns.list(PODS);
      const allow = await ns.cluster.refusePods();
      await ns.cluster.delete(PODS, pods[0].metadata);
      const { involvedObject, message } = await failedCreate(ns);
      const { metadata, status } = await ns.get(type);
      expect(involvedObject).to.include({ kind: type.kind, name: 'web', uid: metadata.uid });
      expect(message).to.match(text);
      expect(status.conditions).to.equal(undefined);
      await allow();
      await ns.becomes(async () => (await ns.readyPods()).length, pods.length);
    });
  }
}
