import { expect } from 'chai';
import { FairQueue } from '../../../src/controller/external/fair-queue.js';
import { callHook } from '../../../src/controller/external/hook-calls.js';
import { WebhookClient } from '../../../src/controller/external/webhook-client.js';

const PAYLOAD = { namespace: 'shop', rollout: 'web', revision: 'abc', metadata: { cmd: 'hey' } };

describe('the call of a hook', () => {
  const { signal } = new AbortController();
  const queue = new FairQueue({ total: 4, perNamespace: 4 }, signal);
  const call = (deliver, hook, payload = PAYLOAD) =>
    callHook({ deliver }, queue, { name: 'web' }, { hook, payload }, signal);

  it("has Flagger's payload on request", async () => {
    const bodies = [];
    for (const outcome of [undefined, 'Promoted', 'Aborted'])
      await call(async ({ body }) => bodies.push(body), { format: 'Flagger' }, { ...PAYLOAD, outcome });
    const common = { name: 'web', namespace: 'shop', checksum: 'abc', metadata: { cmd: 'hey' } };
    expect(bodies).to.deep.equal(['Progressing', 'Succeeded', 'Failed'].map((phase) => ({ ...common, phase })));
  });

  it("tells the API server's errors from the hook's", async () => {
    const down = () => Promise.reject(new Error('etcdserver: leader changed'));
    const service = { spec: { clusterIP: '127.0.0.1', ports: [{ port: 80 }], selector: { app: 'hook' } } };
    const client = new WebhookClient({ get: down, list: down }, { get: () => service }, []);
    const unsent = async (hook) => (await call(client.deliver.bind(client), hook)).unsent;
    expect([await unsent({ url: 'http://hook.shop.svc' }), await unsent({ secretName: 's' })]).to.deep.equal([
      true,
      true,
    ]);
    expect(await unsent({ url: 'http://hook.other.svc' })).to.equal(false);
  });

  it('does not wait behind one that makes load', async () => {
    void call(() => new Promise(() => {}), { name: 'load', when: 'DuringStep' });
    expect(await call(() => Promise.reject(new Error('no')), { when: 'AfterStep' })).to.include({ error: 'no' });
  });
});
