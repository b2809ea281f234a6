import PQueue from 'p-queue';
import { NAMESPACES, PODS } from '../../src/core/objects/kinds.js';
import { readConfig } from '../../src/sandbox/sluice.js';
import { until } from '../../src/sandbox/until.js';
import { requireTools } from '../support/sandbox.js';
import { evict, failPod } from '../support/sandbox/evictions.js';
import { NodePool } from '../support/sandbox/node-pool.js';
import { startTestSandbox } from '../support/sandbox/start.js';
import { describeContract } from './contract/cases.js';
import { Namespace, template } from './contract/namespace.js';

/** The cases mostly wait, so this many run at once. */
const WIDTH = 6;

/** Pod Security is the one policy that every version enforces with no further object. */
async function refusePods(client, name) {
  const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { namespace: name, name: 'probe' }, ...template('web:v1') };
  const enforce = (level) => {
    const labels = { 'pod-security.kubernetes.io/enforce': level };
    return client.patch(NAMESPACES, { name }, { type: 'merge', body: { metadata: { labels } } });
  };
  await enforce('restricted');
  await until('the policy', () =>
    client.create(PODS, pod, { dryRun: true }).then(
      () => false,
      ({ code }) => code === 403,
    ),
  );
  return () => enforce(null);
}

function realCluster(sandbox, namespace) {
  const { client } = sandbox;
  return {
    get: (type, name) => client.get(type, name),
    list: async (type, namespace) => (await client.list(type, { namespace })).items,
    create: (type, object) => client.create(type, object),
    write: ({ verb, type, name, patch, uid }) =>
      verb === 'patch' ? client.patch(type, name, patch) : client.delete(type, name, { uid }),
    delete: (type, name, propagation) => client.delete(type, name, { propagation }),
    scale: (type, name, replicas) =>
      client.patch(type, name, { type: 'merge', subresource: 'scale', body: { spec: { replicas } } }),
    evict: (name) => evict(sandbox, name),
    failPod: (name) => failPod(sandbox, name),
    setUsage: (usage) => sandbox.setUsage(namespace, usage),
    refusePods: () => refusePods(client, namespace),
    nodes: async () => {
      const pool = new NodePool(sandbox, namespace);
      await pool.add(4);
      return pool;
    },
    now: () => Date.now(),
    until,
  };
}

describe('contract: a real control plane', function () {
  this.timeout(180_000);
  const cases = [];
  let sandbox;

  before(async function () {
    const tools = await requireTools(this);
    sandbox = await startTestSandbox({
      tools,
      crds: readConfig('crd/rollouts.yaml'),
      proxyLagMs: 0,
      withoutProxy: true,
    });
    const queue = new PQueue({ concurrency: WIDTH });
    for (const [index, each] of cases.entries()) {
      if (!each.test.fullTitle().includes(process.env.ONLY ?? '')) continue;
      const name = `contract-${index + 1}`;
      each.result = queue.add(async () => {
        await each.body(await new Namespace(realCluster(sandbox, name), name).open());
        await sandbox.client.delete(NAMESPACES, { name });
      });
      // A failure is reported when mocha reaches the case's test. Until then it must not count as unhandled.
      each.result.catch(() => undefined);
    }
  });
  after(() => sandbox?.stop());

  describeContract((title, body) => {
    const each = { body };
    each.test = it(title, function () {
      return each.result ?? this.skip();
    });
    cases.push(each);
  });
});
