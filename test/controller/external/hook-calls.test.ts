import { expect } from 'chai';
import { FairQueue } from '../../../src/controller/external/fair-queue.js';
import { callHook } from '../../../src/controller/external/hook-calls.js';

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

  it('does not wait behind one that makes load', async () => {
    void call(() => new Promise(() => {}), { name: 'load', when: 'DuringStep' });
    expect(await call(() => Promise.reject(new Error('no')), { when: 'AfterStep' })).to.include({ error: 'no' });
  });
});
