import { expect } from 'chai';
import { DAEMON_SETS, STATEFUL_SETS } from '../../../src/core/api/workload-kinds.js';
import { DEPLOYMENTS, ENDPOINT_SLICES, PODS, SERVICES } from '../../../src/core/objects/kinds.js';
import { isReady } from '../../../src/core/objects/pods.js';
import { tagOf } from '../../../src/sandbox/pod-server.js';
import { conditionOf } from '../../../src/simulator/native/conditions.js';
import { behaviour } from '../../support/sandbox/batch-job.js';
import { LINGERING } from './namespace.js';

const phases = async (ns) => (await ns.list(PODS)).map(({ status }) => status?.phase).sort();

/** Pods that start, stop, finish or cannot run. */
export function podContract(it) {
  it('lists ready pods by selector, and keeps a deleted pod, unready, for its preStop', async (ns) => {
    await ns.deployment({}, LINGERING);
    await ns.service('web');
    const listedAs = async (condition) =>
      (await ns.list(ENDPOINT_SLICES))
        .flatMap(({ endpoints }) => endpoints ?? [])
        .filter(({ conditions }) => conditions[condition]);
    const ready = () => listedAs('ready');
    await ns.until('two endpoints', async () => (await ready()).length === 2);
    const pods = await ns.list(PODS);
    expect((await ready()).map(({ targetRef }) => targetRef.uid)).to.have.members(
      pods.map(({ metadata }) => metadata.uid),
    );
    await ns.cluster.delete(PODS, pods[0].metadata);
    expect(isReady(await ns.get(PODS, pods[0].metadata.name))).to.equal(false);
    await ns.until('a terminating endpoint', async () => (await listedAs('terminating')).length === 1);
    await ns.until('it to go', async () => !(await ns.get(PODS, pods[0].metadata.name)));
    await ns.change(SERVICES, 'web', (draft) => (draft.spec = { selector: { none: 'x' } }));
    await ns.until('no endpoint', async () => (await ready()).length === 0);
  });

  it("copies a Service's labels to its EndpointSlices, although no endpoint changes", async (ns) => {
    await ns.deployment();
    await ns.service('web');
    const copied = async () => (await ns.list(ENDPOINT_SLICES)).map(({ metadata }) => metadata.labels.mark ?? 'none');
    await ns.becomes(copied, ['none']);
    await ns.patch(SERVICES, { metadata: { labels: { mark: 'a' } } });
    await ns.becomes(copied, ['a']);
    await ns.patch(SERVICES, { metadata: { labels: { mark: null } } });
    await ns.becomes(copied, ['none']);
  });

  it('replaces a failed pod of a ReplicaSet, leaves its object, and lists no endpoint for it', async (ns) => {
    await ns.deployment();
    await ns.service('web');
    const listed = async () =>
      (await ns.list(ENDPOINT_SLICES))
        .flatMap(({ endpoints }) => endpoints ?? [])
        .map(({ targetRef }) => targetRef.name)
        .sort();
    await ns.becomes(async () => (await listed()).length, 2);
    await ns.cluster.failPod((await ns.list(PODS))[0].metadata);
    await ns.becomes(async () => (await ns.readyPods()).length, 2);
    await ns.becomes(listed, (await ns.readyPods()).map(({ metadata }) => metadata.name).sort());
    expect(await phases(ns)).to.deep.equal(['Failed', 'Running', 'Running']);
    await ns.becomes(async () => (await ns.get(DEPLOYMENTS)).status.replicas, 2);
    const failed = (await ns.list(PODS)).find(({ status }) => status?.reason === 'Evicted');
    await ns.cluster.delete(PODS, failed.metadata);
    expect(await ns.get(PODS, failed.metadata.name)).to.equal(undefined);
  });

  it('goes on with a Recreate past a failed pod, but only at its progress deadline', async (ns) => {
    await ns.deployment({ strategy: { type: 'Recreate' }, progressDeadlineSeconds: 8 }, LINGERING);
    await ns.cluster.failPod((await ns.list(PODS))[0].metadata);
    await ns.becomes(() => phases(ns), ['Failed', 'Running', 'Running']);
    await ns.becomes(async () => (await ns.readyPods()).length, 2);
    const began = ns.cluster.now();
    await ns.deploy(DEPLOYMENTS, 'v2');
    await ns.becomes(() => ns.tags(), 'v1,v2,v2');
    expect(ns.cluster.now() - began).to.be.at.least(7000);
  });

  for (const type of [STATEFUL_SETS, DAEMON_SETS]) {
    it(`deletes a failed pod of a ${type.kind}, and makes another`, async (ns) => {
      await ns.workload(type);
      const before = await ns.list(PODS);
      await ns.cluster.failPod(before[0].metadata);
      await ns.becomes(() => phases(ns), Array(before.length).fill('Running'));
      expect((await ns.list(PODS)).map(({ metadata }) => metadata.uid)).not.to.include(before[0].metadata.uid);
    });
  }

  it('keeps a pod that crashes, with no ready endpoint while it backs off', async (ns) => {
    await ns.deployment({ replicas: 1, strategy: { rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } } });
    await ns.service('web');
    const annotations = behaviour({ 'crash-after-seconds': 0.2, 'exit-code': 2 });
    await ns.patch(DEPLOYMENTS, { spec: { template: { metadata: { annotations } } } });
    const stateOf = ({ status }) => {
      const { restartCount, state, lastState } = status?.containerStatuses?.[0] ?? {};
      return [status?.phase, restartCount >= 2, state?.waiting?.reason, lastState?.terminated?.exitCode];
    };
    const readiness = ({ endpoints }) => (endpoints ?? []).map(({ conditions }) => conditions.ready);
    await ns.becomes(
      async () => [(await ns.list(PODS)).map(stateOf), (await ns.list(ENDPOINT_SLICES)).flatMap(readiness)],
      [[['Running', true, 'CrashLoopBackOff', 2]], [false]],
    );
    // The simulator never rests while a pod crashes.
    await ns.cluster.delete(DEPLOYMENTS, ns.at('web'));
  });

  it('says why a pod has no node, and runs it once there is one', async (ns) => {
    const nodes = await ns.cluster.nodes();
    await ns.deployment({ replicas: 1 }, nodes.placement);
    for (const node of nodes.names) await nodes.cordon(node);
    await ns.cluster.scale(DEPLOYMENTS, ns.at('web'), 2);
    const waiting = async () =>
      (await ns.list(PODS)).find((pod) => conditionOf(pod, 'PodScheduled')?.status === 'False');
    await ns.until('a pod with no node', waiting);
    const pod = await waiting();
    const { reason, message } = conditionOf(pod, 'PodScheduled');
    expect([pod.status.phase, pod.spec.nodeName, reason]).to.deep.equal(['Pending', undefined, 'Unschedulable']);
    expect(message).to.match(/^0\/\d+ nodes are available: .*node\(s\) were unschedulable/);
    await nodes.uncordon(nodes.names[2]);
    await ns.until('the pod', async () => isReady(await ns.get(PODS, pod.metadata.name)));
    expect((await ns.get(PODS, pod.metadata.name)).spec.nodeName).to.equal(nodes.names[2]);
  });

  it('names the image that it cannot pull', async (ns) => {
    await ns.deployment();
    await ns.deploy(DEPLOYMENTS, 'missing');
    await ns.becomes(async () => {
      const { status } = (await ns.list(PODS)).find((pod) => tagOf(pod) === 'missing') ?? {};
      return [status?.phase, status?.containerStatuses?.[0].state.waiting];
    }, ['Pending', { reason: 'ImagePullBackOff', message: 'Back-off pulling image "web:missing"' }]);
  });
}
