import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { expect } from 'chai';
import { loopbackOf, PodNetwork } from '../../src/sandbox/pod-network.js';
import { Relay } from '../../src/sandbox/relay.js';
import { eventually, MockApi, page } from '../kube/mock-api.js';
import { DelayQueue } from '../support/sandbox/delay-queue.js';

describe('Relay', () => {
  const SLICES = '/apis/discovery.k8s.io/v1/endpointslices';
  const slice = (...addresses: string[][]) => ({ endpoints: addresses.map((each) => ({ addresses: each })) });
  let api: MockApi;
  let network: PodNetwork;
  let neighbour: PodNetwork;
  let relay: Relay;
  let url: string;

  beforeEach(async () => {
    api = await MockApi.start();
    [network, neighbour] = [await PodNetwork.claim(), await PodNetwork.claim()];
    relay = new Relay(api.transport(), network);
    url = await relay.listen();
  });

  afterEach(() => {
    for (const resource of [relay, network, neighbour, api]) resource.close();
  });

  async function list(path: string, ...items: object[]) {
    const pending = fetch(url + path);
    (await api.next()).reply(page(1, ...items));
    return (await (await pending).json()).items;
  }

  async function watch(path: string) {
    const pending = fetch(`${url}${path}?watch=true`);
    const upstream = await api.next();
    upstream.response.flushHeaders();
    const input = Readable.fromWeb((await pending).body!);
    const reader = createInterface({ input }).on('error', () => {});
    const lines = reader[Symbol.asyncIterator]();
    return { upstream, next: async () => JSON.parse((await lines.next()).value).object };
  }

  function mixedSlice() {
    const own = network.allocate();
    const foreign = ['192.0.2.1', '2001:db8::1', 'example.test', `${own}.example.test`, neighbour.allocate()];
    return { sent: slice([own], [own, '192.0.2.1'], ...foreign.map((each) => [each])), seen: slice([loopbackOf(own)]) };
  }

  it('lists its own pods on loopback, and drops every other endpoint', async () => {
    const { sent, seen } = mixedSlice();
    expect(await list(SLICES, sent, { endpoints: null })).to.deep.equal([seen, slice()]);
    expect(seen.endpoints[0].addresses[0]).to.match(/^127\.18\./);
  });

  it('does the same in a watch', async () => {
    const { sent, seen } = mixedSlice();
    const { upstream, next } = await watch(SLICES);
    upstream.emit('MODIFIED', sent);
    expect(await next()).to.deep.equal(seen);
  });

  it('shows no target of a Service that is not on loopback', async () => {
    const services = await list(
      '/api/v1/services',
      { spec: { type: 'ExternalName', externalName: 'example.test', ports: [{ port: 80 }] } },
      {
        spec: { clusterIP: '192.0.2.1', externalIPs: ['192.0.2.2'] },
        status: { loadBalancer: { ingress: [{ ip: '192.0.2.3' }] } },
      },
      { spec: { clusterIP: '127.96.0.9' } },
    );
    expect(services).to.deep.equal([
      { spec: { type: 'ClusterIP', clusterIP: 'None', ports: [{ port: 80 }] }, status: {} },
      { spec: { type: 'ClusterIP', clusterIP: 'None' }, status: {} },
      { spec: { type: 'ClusterIP', clusterIP: '127.96.0.9' }, status: {} },
    ]);
  });

  for (const [method, path] of [
    ['GET', '/api/v1/endpoints'],
    ['GET', '/api/v1/pods'],
    ['DELETE', '/api/v1/namespaces/ns/services'],
  ]) {
    it(`refuses ${method} ${path}`, async () => {
      expect((await fetch(url + path, { method })).status).to.equal(403);
      expect(api.unread).to.deep.equal([]);
    });
  }

  it('passes on the refusals of the API server', async () => {
    const pending = fetch(`${url}/apis/gateway.networking.k8s.io/v1/namespaces/ns/httproutes/a/status`, {
      method: 'PUT',
      body: '{}',
    });
    (await api.next()).reply({ reason: 'Conflict' }, 409);
    expect(await (await pending).json()).to.include({ kind: 'Status', code: 409, reason: 'Conflict' });
  });

  it('delays watch events', async () => {
    const events = new DelayQueue();
    events.setLag(200);
    relay.delay = (deliver) => events.push(deliver);
    const { upstream, next } = await watch('/api/v1/namespaces');
    const began = performance.now();
    upstream.emit('ADDED', { n: 1 });
    expect(await next()).to.deep.equal({ n: 1 });
    expect(performance.now() - began).to.be.at.least(200);
  });

  it("delays a route's status only behind another change to that route", async () => {
    const held = [];
    relay.delay = (deliver) => held.push(deliver);
    const { upstream, next } = await watch('/apis/gateway.networking.k8s.io/v1/httproutes');
    const route = (uid, generation, status = 'none') => ({ metadata: { uid, generation }, status });
    for (const uid of ['a', 'b']) upstream.emit('ADDED', route(uid, 1));
    await eventually(() => held.length === 2);
    for (const deliver of held.splice(0)) deliver();
    await Promise.all([next(), next()]);

    const [changed, behind, alone] = [route('a', 2), route('a', 2, 'accepted'), route('b', 1, 'accepted')];
    for (const each of [changed, behind, alone]) upstream.emit('MODIFIED', each);
    upstream.emit('DELETED', alone);
    expect(await next()).to.deep.equal(alone);
    await eventually(() => held.length === 3);
    for (const deliver of held) deliver();
    expect([await next(), await next()]).to.deep.equal([changed, behind]);
  });
});
