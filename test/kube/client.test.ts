import { expect } from 'chai';
import { ApiError } from '../../src/core/objects/api-error.js';
import { DEPLOYMENTS, PODS } from '../../src/core/objects/kinds.js';
import { KubeClient } from '../../src/kube/client.js';
import type { Transport } from '../../src/kube/transport.js';
import { eventually, MockApi, page, pod, rejection } from './mock-api.js';

describe('KubeClient', () => {
  const name = { namespace: 'ns', name: 'a' };
  let api: MockApi;
  let transport: Transport;
  let client: KubeClient;

  beforeEach(async () => {
    api = await MockApi.start();
    transport = api.transport();
    client = new KubeClient(transport, 'tester');
  });

  afterEach(() => {
    client.close();
    api.close();
  });

  async function answer<T>(pending: Promise<T>, body: unknown, code = 200) {
    const call = await api.next();
    call.reply(body, code);
    return { call, result: await pending };
  }

  it('sends successive requests over one connection', async () => {
    for (let i = 0; i < 3; i++) await answer(client.get(PODS, name), pod('a', 1));
    expect(api.connections).to.equal(1);
  });

  it('encodes names, and reads a 404 as no object', async () => {
    const { call, result } = await answer(client.get(DEPLOYMENTS, { namespace: 'n s', name: 'a/b?c' }), {}, 404);
    expect(call.path).to.equal('/apis/apps/v1/namespaces/n%20s/deployments/a%2Fb%3Fc');
    expect(result).to.equal(undefined);
  });

  for (const bad of ['', '.', '..']) {
    it(`refuses to delete "${bad}", which would address more than one object`, async () => {
      const error = await rejection(client.delete(PODS, { namespace: 'ns', name: bad }));
      expect(error.message).to.contain('not a valid name');
    });
  }

  it('throws a refusal with its code, reason and message', async () => {
    const status = { reason: 'AlreadyExists', message: 'taken' };
    const { result } = await answer(rejection(client.create(PODS, pod('a', 1))), status, 409);
    expect(result)
      .to.be.instanceOf(ApiError)
      .and.include({ code: 409, ...status });
  });

  it('throws a refusal that is not JSON with its text', async () => {
    const failed = rejection(client.get(PODS, name));
    (await api.next()).response.writeHead(502).end('bad gateway\n');
    expect(await failed).to.include({ code: 502, message: 'bad gateway' });
  });

  it('waits out Retry-After', async () => {
    const pending = client.get(PODS, name);
    (await api.next()).reply({}, 429, { 'retry-after': '1' });
    const throttledAt = performance.now();
    const { result } = await answer(pending, pod('a', 1));
    expect(performance.now() - throttledAt).to.be.above(990);
    expect(result).to.deep.equal(pod('a', 1));
  });

  it('gives up when it is always throttled', async () => {
    const failed = rejection(client.get(PODS, name));
    for (let i = 0; i < 6; i++) (await api.next()).reply({}, 429, { 'retry-after': '0' });
    expect(await failed).to.include({ code: 429 });
  });

  it('times out on an answer that stalls halfway', async () => {
    const failed = rejection(transport.request({ method: 'GET', path: '/slow', timeoutMs: 300 }));
    (await api.next()).response.write('{');
    expect((await failed).message).to.equal('GET /slow timed out after 300 ms');
  });

  it('follows pages, and gives items their type', async () => {
    const pending = client.list(PODS, { labelSelector: 'app in (a,b)' });
    const { metadata, spec } = pod('a', 1);
    (await api.next()).reply({ metadata: { resourceVersion: '7', continue: 'more' }, items: [{ metadata, spec }] });
    const { call, result } = await answer(pending, page(7, pod('b', 2)));
    expect(call.query).to.include({ continue: 'more', labelSelector: 'app in (a,b)' });
    expect(result).to.deep.equal({ items: [pod('a', 1), pod('b', 2)], resourceVersion: '7' });
  });

  it('applies with force under the given manager', async () => {
    const patch = { type: 'apply', body: { a: 1 }, subresource: 'status', force: true, fieldManager: 'other' } as const;
    const { call } = await answer(client.patch(PODS, name, patch), {});
    expect(call).to.deep.include({
      path: '/api/v1/namespaces/ns/pods/a/status',
      query: { fieldManager: 'other', force: 'true' },
      body: { a: 1 },
    });
    expect(call.headers['content-type']).to.equal('application/apply-patch+yaml');
  });

  it('sends no force with other patches, which the server would refuse', async () => {
    const { call } = await answer(client.patch(PODS, name, { type: 'json', body: [], force: true }), {});
    expect(call.query).to.deep.equal({ fieldManager: 'tester' });
    expect(call.headers['content-type']).to.equal('application/json-patch+json');
  });

  it('deletes in the background, with the uid as a precondition', async () => {
    const { call, result } = await answer(client.delete(PODS, name, { uid: 'u' }), {
      apiVersion: 'v1',
      kind: 'Status',
      metadata: {},
    });
    expect(call.body).to.deep.equal({ propagationPolicy: 'Background', preconditions: { uid: 'u' } });
    expect(result).to.equal(undefined);
  });

  for (const [what, metadata, lingers] of [
    ['no deletionTimestamp', {}, false],
    ['no grace', { deletionTimestamp: 't', deletionGracePeriodSeconds: 0 }, false],
    ['a grace period', { deletionTimestamp: 't', deletionGracePeriodSeconds: 30 }, true],
    ['a finalizer', { deletionTimestamp: 't', deletionGracePeriodSeconds: 0, finalizers: ['f'] }, true],
  ] as const) {
    it(`takes a deleted object with ${what} as ${lingers ? 'still there' : 'gone'}`, async () => {
      const { result } = await answer(client.delete(PODS, name), { kind: 'Pod', metadata });
      expect(result !== undefined).to.equal(lingers);
    });
  }

  it('joins a watch event that is split inside a character', async () => {
    const names: string[] = [];
    const watch = client.watch(PODS, { resourceVersion: '1', timeoutSeconds: 9 }, ({ object }) =>
      names.push(object.metadata.name),
    );
    const { response } = await api.next();
    const bytes = Buffer.from(
      ['a', 'é'].map((n) => `${JSON.stringify({ type: 'ADDED', object: pod(n, 2) })}\n`).join(''),
    );
    const middle = bytes.indexOf('é') + 1;
    response.write(bytes.subarray(0, middle));
    await eventually(() => names.length === 1);
    response.end(bytes.subarray(middle));
    await watch;
    expect(names).to.deep.equal(['a', 'é']);
  });

  it('abandons a watch that the server fails to end', async () => {
    const failed = rejection(client.watch(PODS, { resourceVersion: '1', timeoutSeconds: 1 }, () => {}));
    const call = await api.next();
    call.response.flushHeaders();
    expect(call.query).to.include({ timeoutSeconds: '1', allowWatchBookmarks: 'true' });
    expect((await failed).message).to.contain('timed out');
  });
});
