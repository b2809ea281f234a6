import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { expect } from 'chai';
import { DEPLOYMENTS, HTTP_ROUTES, PODS } from '../../src/core/objects/kinds.js';
import { isReady } from '../../src/core/objects/pods.js';
import { connect } from '../../src/kube/connect.js';
import { startLoad } from '../../src/sandbox/load.js';
import type { Tools } from '../../src/sandbox/tools.js';
import { until } from '../../src/sandbox/until.js';
import { requireTools } from '../support/sandbox.js';
import { startTestSandbox } from '../support/sandbox/start.js';

function application(name: string, tag: string, { preStopSeconds = 0, annotations = {} } = {}) {
  const metadata = { name };
  const labels = { app: name };
  const lifecycle = preStopSeconds ? { preStop: { sleep: { seconds: preStopSeconds } } } : undefined;
  const containers = [
    { name, image: `registry.test:5000/${name}:${tag}`, lifecycle, ports: [{ containerPort: 8123 }] },
  ];
  const template = { metadata: { labels, annotations }, spec: { containers } };
  const rules = [{ backendRefs: [{ name, port: 80 }] }];
  return [
    {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata,
      spec: { replicas: 2, selector: { matchLabels: labels }, template },
    },
    {
      apiVersion: 'v1',
      kind: 'Service',
      metadata,
      spec: { selector: labels, ports: [{ port: 80, targetPort: 8123 }] },
    },
    {
      apiVersion: HTTP_ROUTES.apiVersion,
      kind: 'HTTPRoute',
      metadata,
      spec: { parentRefs: [{ name: 'sandbox' }], hostnames: [`${name}.test`], rules },
    },
  ];
}

function processesUsing(directory: string) {
  const commands = execFileSync('ps', ['-A', '-ww', '-o', 'args='], { encoding: 'utf8' }).split('\n');
  return commands.filter((command) => command.includes(directory));
}

describe('the sandbox', function () {
  this.timeout(90_000);
  let tools: Tools;
  let sandbox;

  before(async function () {
    tools = await requireTools(this);
    sandbox = await startTestSandbox({ tools, crds: [], proxyLagMs: 1000 });
  });

  after(() => sandbox?.stop());

  const podsOf = async (name: string) => (await sandbox.client.list(PODS, { labelSelector: `app=${name}` })).items;
  const loadOn = (name: string) => startLoad({ port: sandbox.proxyPort, host: `${name}.test`, ratePerSecond: 100 });

  async function firstAnswerFromPod(name: string) {
    const load = loadOn(name);
    await until('an answer from a pod', () => load.samples.some(({ pod }) => pod)).finally(load.stop);
    return load.samples.find(({ pod }) => pod)!;
  }

  it('runs a DaemonSet on each of its nodes, and replaces the pods of a StatefulSet under their names', async () => {
    const workload = (kind, name, tag) => {
      const [{ spec }] = application(name, tag);
      if (kind === 'DaemonSet') delete spec.replicas;
      return { apiVersion: 'apps/v1', kind, metadata: { name }, spec };
    };
    const ready = async (name, tag) =>
      (await podsOf(name)).filter((pod) => isReady(pod) && pod.spec.containers[0].image.endsWith(tag));
    await sandbox.apply([workload('DaemonSet', 'agent', 'v1'), workload('StatefulSet', 'db', 'v1')]);
    await until('the pods', async () => (await ready('agent', 'v1')).length + (await ready('db', 'v1')).length === 6);
    const nodes = (await podsOf('agent')).map(({ spec }) => spec.nodeName);
    expect(nodes).to.have.members(['node-1', 'node-2', 'node-3', 'node-4']);
    await sandbox.apply([workload('StatefulSet', 'db', 'v2')]);
    await until('the new pods', async () => (await ready('db', 'v2')).length === 2);
    expect((await podsOf('db')).map(({ metadata }) => metadata.name)).to.deep.equal(['db-0', 'db-1']);
  });

  async function rollUnderLoad(name: string, preStopSeconds: number) {
    await sandbox.apply(application(name, 'v1', { preStopSeconds }));
    await firstAnswerFromPod(name);
    const load = loadOn(name);
    try {
      await sandbox.apply(application(name, 'v2', { preStopSeconds }));
      await until('the old pods to go', async () =>
        (await podsOf(name)).every((pod) => pod.spec.containers[0].image!.endsWith('v2')),
      );
      await until('a run of new answers', () => load.samples.filter(({ body }) => body === 'v2').length >= 100);
    } finally {
      await load.stop();
    }
    return load.samples;
  }

  it('loses no request in a rolling update whose pods outlast the lag', async () => {
    const samples = await rollUnderLoad('patient', 2);
    expect(samples.filter(({ status }) => status !== 200)).to.deep.equal([]);
    expect([...new Set(samples.map(({ body }) => body))]).to.have.members(['v1', 'v2']);
  });

  it('loses requests in a rolling update whose pods stop at once', async () => {
    const samples = await rollUnderLoad('hasty', 0);
    expect(samples.filter(({ status }) => status === 502)).to.have.length.above(10);
  });

  it('plays pods that fail, start slowly or never start', async () => {
    await sandbox.apply([
      ...application('slow', 'v1', { annotations: { 'sandbox.sluice.dev/start-seconds': '600' } }),
      ...application('absent', 'missing-v1'),
      ...application('failing', 'v1', { annotations: { 'sandbox.sluice.dev/error-rate': '1' } }),
    ]);
    const answer = await firstAnswerFromPod('failing');
    expect(answer).to.include({ status: 500, body: 'v1' });
    expect((await podsOf('failing')).map(({ metadata }) => metadata.name)).to.include(answer.pod);

    const [slow] = await podsOf('slow');
    expect(slow.status!.phase).to.equal('Running');
    expect(slow.status!.conditions!.find(({ type }) => type === 'Ready')).to.include({ status: 'False' });
    const [absent] = await podsOf('absent');
    expect(absent.status!.phase).to.equal('Pending');
    expect(absent.status!.containerStatuses![0].state!.waiting).to.include({ reason: 'ImagePullBackOff' });
  });

  it("audits the controller's user, whose rights end with its binding", async () => {
    const controller = connect({ kubeconfig: sandbox.controllerKubeconfig, fieldManager: 'test' });
    const get = () => controller.get(DEPLOYMENTS, { namespace: 'default', name: 'none' });
    try {
      const began = Date.now();
      await get();
      await until('the audit entry', () => sandbox.auditLog().length > 0);
      const [entry] = sandbox.auditLog();
      expect(entry).to.include({ verb: 'get', resource: 'deployments', namespace: 'default', name: 'none', code: 404 });
      expect(entry.receivedAt).to.be.within(began, Date.now());

      const bindings = await sandbox.client.discover('rbac.authorization.k8s.io/v1', 'ClusterRoleBinding');
      await sandbox.client.delete(bindings!, { name: 'sluice' });
      await until('a refusal', () => get().catch((error) => error.code === 403));
    } finally {
      controller.close();
    }
  });

  it('quotes the log of a program that dies at start', async () => {
    // Node refuses etcd's flags, and says so.
    const error = await startTestSandbox({
      tools: { ...tools, etcd: process.execPath },
      crds: [],
      proxyLagMs: 0,
    }).catch((e) => e);
    expect(error.message).to.contain('etcd exited with').and.contain('bad option: --data-dir');
  });

  it('leaves nothing behind after stop()', async () => {
    const guest = sandbox.spawn('guest', process.execPath, ['-e', 'setInterval(() => {}, 1000)']);
    await sandbox.stop();
    expect(await guest.exited).to.include({ signal: 'SIGKILL' });
    expect(processesUsing(sandbox.directory)).to.deep.equal([]);
    expect(existsSync(sandbox.directory)).to.equal(false);
  });

  // These come after the first sandbox has stopped, so that this file runs one cluster at a time.
  for (const signal of ['SIGINT', 'SIGKILL'] as const) {
    it(`leaves nothing behind when a sandbox's process group gets ${signal}`, async () => {
      const script = `
        import { startTestSandbox } from '${new URL('../support/sandbox/start.ts', import.meta.url)}';
        const sandbox = await startTestSandbox({ tools: ${JSON.stringify(tools)}, crds: [], proxyLagMs: 0 });
        sandbox.spawn('guest', process.execPath, ['-e', 'setInterval(() => {}, 1000)', sandbox.directory]);
        console.log(sandbox.directory);
        process.stdin.resume().on('end', () => process.exit());`;
      const args = ['--import', 'tsx', '--input-type=module', '-e', script];
      const parent = spawn(process.execPath, args, { stdio: ['pipe', 'pipe', 'inherit'], detached: true });
      try {
        const [directory] = await once(createInterface({ input: parent.stdout }), 'line');
        // Four programs, the guest and the watchdog.
        expect(processesUsing(directory)).to.have.length(6);
        process.kill(-parent.pid!, signal);
        await until('the processes to end', () => processesUsing(directory).length === 0);
        expect(existsSync(directory)).to.equal(false);
      } finally {
        parent.kill('SIGKILL');
      }
    });
  }
});
