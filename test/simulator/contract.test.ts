import { expect } from 'chai';
import { numberAnnotation, tagOf } from '../../src/sandbox/pod-server.js';
import { NODES } from '../../src/simulator/native/nodes.js';
import { TestSimulator } from '../support/explorer/simulator/simulator.js';
import { annotation } from '../support/sandbox/kubelet.js';
import { describeContract } from './contract/cases.js';
import { Namespace } from './contract/namespace.js';

const MAX_STEPS = 1000;
const START = { missing: 'ImagePullBackOff', slow: 3_600_000 };

function nodesOf(simulator) {
  const { store } = simulator;
  return {
    get names() {
      return store.list(NODES).map(({ metadata }) => metadata.name);
    },
    add: () => store.create({ apiVersion: 'v1', kind: 'Node', metadata: { name: 'node-5' }, spec: {} }),
    cordon: (node) => simulator.controlPlane.drains.cordon(node, true),
    uncordon: (node) => simulator.uncordon(node),
    drain: (node) => simulator.drain(node),
  };
}

/** Only Kubernetes runs in it: the controller never starts. */
function simulatedCluster() {
  const simulator = new TestSimulator({ proxyLags: () => 0, podStart: (pod) => START[tagOf(pod)] ?? 100 });
  const exitOf = (pod, key, name) => ({
    [key]: 1000 * numberAnnotation(pod, name),
    exitCode: numberAnnotation(pod, 'exit-code'),
  });
  simulator.jobRun = (pod) => annotation(pod, 'waiting-reason') ?? exitOf(pod, 'runMs', 'run-seconds');
  simulator.podCrash = (pod) => annotation(pod, 'crash-after-seconds') && exitOf(pod, 'afterMs', 'crash-after-seconds');
  const { store, clock, controlPlane } = simulator;
  let steps = 0;
  const step = () => {
    expect(++steps, 'steps with no rest').to.be.below(MAX_STEPS);
    clock.elapsed = Math.max(clock.elapsed, controlPlane.due);
    controlPlane.step();
  };
  return {
    get: (type, name) => store.get(type, name),
    list: (type, namespace) => store.list(type).filter(({ metadata }) => metadata.namespace === namespace),
    create: (_type, object) => store.create(object),
    write: (write) => store.write(write),
    delete: (type, name, propagation) => store.delete(type, name, { propagation }),
    scale: (type, name, replicas) => simulator.scale(type, name, replicas),
    evict: (name) => simulator.evict(name),
    failPod: (name) => simulator.failPod(name),
    setUsage: (usage) => (simulator.usage = usage),
    refusePods: () => {
      simulator.refusePod = () => 'violates PodSecurity "restricted:latest"';
      return () => (simulator.refusePod = undefined);
    },
    nodes: () => nodesOf(simulator),
    comeToRest: () => {
      while (controlPlane.due < Infinity) step();
    },
    now: () => Date.parse(clock.timestamp()),
    until: async (what, check) => {
      while (!(await check())) {
        if (controlPlane.due === Infinity) throw new Error(`the simulator came to rest without ${what}`);
        step();
      }
    },
  };
}

describe('contract: the simulator', () => {
  describeContract((title, body) =>
    it(title, async () => {
      const cluster = simulatedCluster();
      await body(await new Namespace(cluster, 'shop').open());
      cluster.comeToRest();
    }),
  );
});
