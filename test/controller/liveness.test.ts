import { expect } from 'chai';
import { Liveness } from '../../src/controller/liveness.js';

describe('liveness', () => {
  let now, liveness;

  beforeEach(() => {
    now = 0;
    liveness = new Liveness(() => now);
  });

  /** The problems that show in an hour, in which `act` is called every 30 s. */
  async function problemsWhile(act) {
    const problems = new Set();
    for (let count = 0; count < 120; count++) {
      await act(() => (now += 30_000));
      problems.add(liveness.problem);
    }
    return [...problems].filter(Boolean);
  }
  const hang = () => void liveness.during('shop/web/Rollout', () => new Promise(() => {}));
  const requesting = (resource, code) => (pass) => (pass(), liveness.requested({ resource, code }));

  it('fails for a worker that is stuck, although the Lease is renewed', async () => {
    hang();
    expect(await problemsWhile(requesting('leases', '2xx'))).to.deep.equal([
      'reconciling shop/web/Rollout has not ended, and no request has been made for 120s',
    ]);
  });

  it('holds for a standby, and for a leader with nothing to do', async () => {
    await liveness.during('shop/web/Rollout', () => Promise.reject(new Error('failed'))).catch(() => {});
    expect(await problemsWhile(requesting('leases', '2xx'))).to.deep.equal([]);
  });

  it('holds while every request of a worker times out', async () => {
    hang();
    expect(await problemsWhile(requesting('rollouts', 'none'))).to.deep.equal([]);
  });

  it('holds through a long queue that needs no request', async () => {
    let finish;
    const next = async (pass) => {
      finish?.();
      await new Promise(setImmediate);
      void liveness.during('shop/web/Rollout', () => new Promise((resolve) => (finish = resolve)));
      pass();
    };
    expect(await problemsWhile(next)).to.deep.equal([]);
  });
});
