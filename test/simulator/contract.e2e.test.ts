import { readConfig } from '../../src/sandbox/sluice.js';
import { until } from '../../src/sandbox/until.js';
import { requireTools } from '../support/sandbox.js';
import { startTestSandbox } from '../support/sandbox/start.js';
import { describeContract } from './api-server-contract.js';

describe('contract: a real control plane', function () {
  this.timeout(90_000);
  let sandbox;
  before(async function () {
    sandbox = await startTestSandbox({
      tools: await requireTools(this),
      crds: readConfig('crd/rollouts.yaml'),
      proxyLagMs: 0,
    });
  });
  after(() => sandbox?.stop());

  describeContract(() => {
    const { client } = sandbox;
    return {
      get: (type, name) => client.get(type, name),
      list: async (type, namespace) => (await client.list(type, { namespace })).items,
      create: (type, object) => client.create(type, object),
      write: ({ verb, type, name, patch, uid }) =>
        verb === 'patch' ? client.patch(type, name, patch) : client.delete(type, name, { uid }),
      delete: (type, name, propagation) => client.delete(type, name, { propagation }),
      until,
    };
  });
});
