import { expect } from 'chai';
import { startLoad } from '../../src/sandbox/load.js';
import { eventually, MockApi } from '../kube/mock-api.js';

describe('startLoad', () => {
  it('keeps sending while nothing is answered, and accounts for each request once', async () => {
    const server = await MockApi.start();
    const port = Number(new URL(server.url).port);
    const load = startLoad({ port, host: 'shop.test', path: '/cart', headers: { 'x-user': 'a' }, ratePerSecond: 50 });
    try {
      await eventually(() => server.unread.length >= 3);
      const stopped = load.stop();
      const first = await server.next();
      first.response.destroy();
      let answered = 0;
      await eventually(() => {
        for (const call of server.unread.splice(0)) call.reply(++answered, 503, { 'x-pod': 'p' });
        return Promise.race([stopped, false]);
      });

      expect(first.path).to.equal('/cart');
      expect(first.headers).to.include({ host: 'shop.test', 'x-user': 'a' });
      expect(load.samples.map(({ status }) => status).sort()).to.deep.equal([0, ...Array(answered).fill(503)]);
      expect(load.samples.find(({ body }) => body === '1')).to.include({ pod: 'p' });
    } finally {
      server.close();
      await load.stop();
    }
  });

  it('takes an answer that breaks off, or never ends, for none', async () => {
    const server = await MockApi.start();
    const load = startLoad({ port: Number(new URL(server.url).port), host: 'shop.test', ratePerSecond: 50 });
    try {
      const [broken, endless] = [await server.next(), await server.next()];
      broken.response.write('part', () => broken.response.destroy());
      endless.response.write('part');
      const samples = await load.stop();
      expect(samples.slice(0, 2).map(({ status, body }) => `${status} ${body}`)).to.deep.equal([
        '0 aborted',
        '0 no whole answer in time',
      ]);
    } finally {
      server.close();
      await load.stop();
    }
  });
});
