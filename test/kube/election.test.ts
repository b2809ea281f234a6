import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { PODS } from '../../src/core/objects/kinds.js';
import { KubeClient } from '../../src/kube/client.js';
import { Election } from '../../src/kube/election.js';
import { LeaseLock } from '../../src/kube/lease-lock.js';
import { aborted } from '../../src/kube/pause.js';
import { eventually, MockApi, pod, rejection } from './mock-api.js';

const NAME = { namespace: 'ns', name: 'lock' };

function lease(version, holderIdentity, leaseDurationSeconds = 1) {
  const spec = { holderIdentity, leaseDurationSeconds, leaseTransitions: 4, renewTime: '2001-01-01T00:00:00.000000Z' };
  return { metadata: { ...NAME, resourceVersion: String(version) }, spec };
}

function stall(ms) {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
}

describe('leader election', () => {
  let api, client;
  beforeEach(async () => {
    api = await MockApi.start();
    client = new KubeClient(api.transport(), 'test');
  });
  afterEach(() => {
    client.close();
    api.close();
  });

  async function answer(method, body, code) {
    const call = await api.next();
    expect(call.method).to.equal(method);
    call.reply(body, code);
    return call.body;
  }

  describe('a candidate', () => {
    let lock;
    beforeEach(() => (lock = new LeaseLock(client, { lease: NAME, identity: 'me', leaseSeconds: 15 })));
    const claimSeeing = async (...answered) => (await Promise.all([lock.claim(), answer('GET', ...answered)]))[0];

    it("waits out the holder's duration on its own clock, however old renewTime is, and writes conditionally", async () => {
      expect(await claimSeeing(lease(1, 'other'))).to.equal(false);
      await sleep(1050);
      const claimed = lock.claim();
      await answer('GET', lease(1, 'other'));
      const { metadata, spec } = await answer('PATCH', lease(2, 'me'));
      expect(await claimed).to.equal(true);
      expect(metadata).to.deep.equal({ resourceVersion: '1' });
      expect(spec).to.include({ holderIdentity: 'me', leaseDurationSeconds: 15, leaseTransitions: 5 });
      expect(spec.renewTime).to.match(/\.\d{6}Z$/);
    });

    it("honours the holder's last claim when the Lease is deleted", async () => {
      await claimSeeing(lease(1, 'other', 60));
      expect(await claimSeeing({}, 404)).to.equal(false);
    });

    it('loses a race for a free Lease', async () => {
      const claimed = lock.claim();
      await answer('GET', lease(1, ''));
      await answer('PATCH', {}, 409);
      expect(await claimed).to.equal(false);
    });
  });

  describe('a leader', () => {
    let election, stop, term, finishTerm, running;
    beforeEach(async () => {
      election = new Election(client, { lease: NAME, identity: 'me', leaseSeconds: 3, onError() {} });
      [stop, term] = [new AbortController(), undefined];
      running = election.run((signal) => {
        term = signal;
        return new Promise((resolve) => (finishTerm = resolve));
      }, stop.signal);
      await answer('GET', {}, 404);
      await answer('POST', lease(1, 'me'));
      await eventually(() => term);
    });
    afterEach(() => {
      stop.abort();
      finishTerm();
    });

    it('knows at once that a stall took it past its deadline, and no late renewal revives the term', async () => {
      const renewal = await api.next();
      expect(election.leading).to.equal(true);
      renewal.reply(lease(2, 'me'));
      stall(2050);
      expect(election.leading).to.equal(false);
      await aborted(term);
      expect(election.leading).to.equal(false);
    });

    it('stops leading as soon as it finds another holder', async () => {
      await answer('PATCH', {}, 409);
      await answer('GET', lease(2, 'other'));
      await aborted(term);
      expect(api.unread, 'further renewals').to.have.length(0);
    });

    it('releases the Lease only once its work has stopped', async () => {
      stop.abort();
      await sleep(50);
      expect(term.aborted).to.equal(true);
      expect(api.unread.filter(({ method }) => method === 'GET')).to.have.length(0);
      api.unread.length = 0;
      finishTerm();
      await answer('GET', lease(1, 'me'));
      expect((await answer('PATCH', lease(2, ''))).spec).to.deep.equal({ holderIdentity: '' });
      await running;
    });
  });

  describe('a guarded client', () => {
    let allowed;
    const write = () => {
      const guard = () => expect(allowed, 'the guard').to.equal(true);
      return rejection(client.with({ guard }).create(PODS, pod('a', 1)));
    };
    beforeEach(() => (allowed = true));

    it('sends nothing if the guard has turned by the time it is connected', async () => {
      const refused = write();
      for (let tick = 0; tick < 20; tick++) await Promise.resolve();
      allowed = false;
      expect((await refused).message).to.include('the guard');
      await eventually(() => api.connections === 1);
      expect(api.unread).to.have.length(0);
    });

    it('asks the guard again before it repeats a throttled request', async () => {
      const refused = write();
      const call = await api.next();
      allowed = false;
      call.reply({}, 429, { 'retry-after': '0' });
      expect((await refused).message).to.include('the guard');
      expect(api.unread).to.have.length(0);
    });
  });
});
