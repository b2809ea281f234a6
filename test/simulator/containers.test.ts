import { expect } from 'chai';
import { JOBS, PODS } from '../../src/core/objects/kinds.js';
import { isReady } from '../../src/core/objects/pods.js';
import { VirtualClock } from '../../src/simulator/clock.js';
import { conditionOf } from '../../src/simulator/native/conditions.js';
import { ControlPlane } from '../../src/simulator/native/control-plane.js';
import { Kubelet } from '../../src/simulator/native/kubelet.js';
import { Store } from '../../src/simulator/store.js';
import { TestSimulator } from '../support/explorer/simulator/simulator.js';
import { batchJob } from '../support/sandbox/batch-job.js';

const name = { namespace: 'shop', name: 'web' };
const job = (spec) => ({ ...batchJob({}, spec), metadata: name });

function run({ store: { clock }, controlPlane }, ms) {
  const end = clock.elapsed + ms;
  while (controlPlane.due <= end) {
    clock.elapsed = Math.max(clock.elapsed, controlPlane.due);
    controlPlane.step();
  }
  clock.elapsed = end;
}

describe("a Job in a plan's simulator", () => {
  let store, cluster;
  beforeEach(() => {
    store = new Store(new VirtualClock());
    cluster = { store, controlPlane: new ControlPlane(store, new Kubelet(store, 100)) };
    store.create(job());
    run(cluster, 500);
  });

  it('succeeds after a short time', () => {
    expect(store.get(JOBS, name).status.active).to.equal(1);
    run(cluster, 5000);
    expect(conditionOf(store.get(JOBS, name), 'Complete').reason).to.equal('CompletionsReached');
    expect(cluster.controlPlane.due).to.equal(Infinity);
  });

  it('outlasts its pod when it is deleted in the foreground', () => {
    store.write({ verb: 'delete', type: JOBS, name, foreground: true });
    run(cluster, 500);
    expect([store.list(JOBS).length, store.list(PODS).length]).to.deep.equal([1, 1]);
    run(cluster, 1000);
    expect(store.changes.filter(({ gone }) => gone).map(({ object }) => object.kind)).to.deep.equal(['Pod', 'Job']);
  });
});

describe("the simulator's containers", () => {
  let simulator, store;
  beforeEach(() => ({ store } = simulator = new TestSimulator({ proxyLags: () => 0, podStart: () => 300 })));

  const createPod = (spec) =>
    store.create({ apiVersion: 'v1', kind: 'Pod', metadata: name, spec: { containers: [{ name: 'web' }], ...spec } });

  /** Each status of a container, with the second at which it was written. */
  const history = (list = 'containerStatuses') =>
    store.changes
      .filter(({ object }) => object.status?.[list])
      .map(({ at, object }) => {
        const [{ restartCount, state }] = object.status[list];
        const what = isReady(object) ? 'ready' : ((state.waiting ?? state.terminated)?.reason ?? 'running');
        return `${Math.floor(at / 1000)}s ${restartCount} ${what}`;
      });

  it('restarts one on demand', () => {
    createPod();
    run(simulator, 5000);
    simulator.restartContainer(name, { exitCode: 137, reason: 'OOMKilled' });
    run(simulator, 5000);
    expect(history()).to.deep.equal(['5s 0 OOMKilled', '6s 1 running', '6s 1 ready']);
    expect(store.get(PODS, name).status.containerStatuses[0].lastState.terminated).to.deep.equal({
      reason: 'OOMKilled',
      exitCode: 137,
      startedAt: '2030-01-01T00:00:00.000Z',
      finishedAt: '2030-01-01T00:00:05.000Z',
    });
  });

  it('backs off from one that keeps crashing', () => {
    simulator.podCrash = () => ({ afterMs: 2000 });
    createPod();
    run(simulator, 38_000);
    expect(history().filter((each) => !each.endsWith('running'))).to.deep.equal([
      ...['0s 0 ready', '2s 0 Error'],
      ...['3s 1 ready', '5s 1 Error', '6s 1 CrashLoopBackOff'],
      ...['15s 2 ready', '17s 2 Error', '18s 2 CrashLoopBackOff'],
      '37s 3 ready',
    ]);
  });

  it('keeps a pod pending until its init container succeeds', () => {
    simulator.podCrash = (_pod, restarts) => (restarts < 2 ? { container: 'migrate', afterMs: 500 } : undefined);
    createPod({ initContainers: [{ name: 'migrate' }] });
    run(simulator, 5000);
    const { phase, containerStatuses } = store.get(PODS, name).status;
    expect([phase, containerStatuses[0].state.waiting.reason]).to.deep.equal(['Pending', 'PodInitializing']);
    run(simulator, 10_000);
    expect(history('initContainerStatuses').slice(-3)).to.deep.equal([
      '3s 1 CrashLoopBackOff',
      '12s 2 Completed',
      '12s 2 ready',
    ]);
  });

  it("replaces a Job's failed pod after a back-off, up to the limit", () => {
    simulator.jobRun = () => ({ runMs: 1000, exitCode: 1 });
    store.create(job({ backoffLimit: 2 }));
    run(simulator, 100_000);
    const made = store.list(PODS).map(({ metadata }) => new Date(metadata.creationTimestamp).getUTCSeconds());
    expect(made).to.deep.equal([0, 11, 32]);
    expect(conditionOf(store.get(JOBS, name), 'Failed').reason).to.equal('BackoffLimitExceeded');
  });

  for (const reason of ['InvalidImageName', 'CreateContainerError'])
    it(`keeps a Job's pod waiting with ${reason}`, () => {
      simulator.jobRun = () => reason;
      store.create(job());
      run(simulator, 100_000);
      expect(store.list(PODS)[0].status.containerStatuses[0].state.waiting.reason).to.equal(reason);
    });

  for (const early of [false, true])
    it(`fails a Job ${early ? 'before' : 'only after'} its pod has stopped`, () => {
      simulator.jobsEndEarly = early;
      store.create(job({ activeDeadlineSeconds: 1 }));
      run(simulator, 1500);
      expect(conditionOf(store.get(JOBS, name), 'Failed') !== undefined).to.equal(early);
    });
});
