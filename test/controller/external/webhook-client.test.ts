import { expect } from 'chai';
import { WebhookClient } from '../../../src/controller/external/webhook-client.js';
import { destinationOf } from '../../../src/core/api/destination.js';
import { SERVICE_NAME } from '../../../src/core/objects/kinds.js';
import { Receiver } from '../../support/receiver.js';

describe('the URL guard, as a pure function', () => {
  const ALLOWED = ['chat.example', '*.hooks.example', 'ci.example:8443'];
  const CASES = {
    service: ['http://hook.shop.svc/a', 'https://HOOK.shop.svc.cluster.local:8443'],
    host: [
      'https://chat.example/a?b',
      'http://chat.example:81',
      'https://a.b.hooks.example',
      'https://ci.example:8443',
    ],
    refused: [
      'http://hook.other.svc',
      'http://hook.shop.svc.other.example',
      'http://pod.hook.shop.svc',
      'http://hook',
      'http://hook.shop',
      'http://hook.shop.svc@other.example',
      'http://me:pass@hook.shop.svc',
      'http://other.example#.hooks.example',
      'http://other.example\\@chat.example',
      'https://otherchat.example',
      'https://otherhooks.example',
      'https://ci.example',
      'http://127.0.0.1',
      'http://[::1]',
      'ftp://chat.example',
      'chat.example',
    ],
  };
  for (const [kind, urls] of Object.entries(CASES))
    for (const url of urls)
      it(`${kind}: ${url}`, () => expect(destinationOf(url, 'shop', ALLOWED).kind).to.equal(kind));
});

describe('the webhook client, against a mock', () => {
  let server, service, secret, listed;
  beforeEach(async () => {
    server = await Receiver.start();
    listed = { EndpointSlice: [], Pod: [] };
    service = { spec: { selector: { app: 'hook' }, clusterIP: '127.0.0.1', ports: [{ port: server.port }] } };
    const data = { token: btoa('t0ken\n'), url: btoa(`${server.url}/private`) };
    secret = { metadata: { labels: { 'sluice.dev/hook-secret': 'true' } }, data };
  });
  afterEach(() => server.stop());

  /** Resolves to the error's message, if there is one. */
  function deliver(receiver, allowed = [], fromPolicy = false) {
    const list = async ({ kind }, { namespace, labelSelector }, select = (each) => each) => {
      expect([namespace, labelSelector]).to.deep.equal(['shop', kind === 'Pod' ? 'app=hook' : `${SERVICE_NAME}=hook`]);
      return { items: listed[kind].flatMap((each) => select(each) ?? []) };
    };
    const webhookClient = new WebhookClient({ get: async () => secret, list }, { get: () => service }, allowed);
    const request = { namespace: 'shop', receiver, fromPolicy, body: { a: 1 }, idempotencyKey: 'key' };
    return webhookClient.deliver(request, new AbortController().signal).catch(({ message }) => message);
  }

  it("goes to any host that a policy names, but not through what is in the author's hands", async () => {
    expect(await deliver({ url: server.url }, [], true)).to.equal(undefined);
    expect(await deliver({ secretName: 'chat' }, [], true)).to.include('--allowed-hosts');
    service.spec.selector = undefined;
    expect(await deliver({ url: `http://hook.shop.svc:${server.port}` }, [], true)).to.include('has no selector');
    expect(server.json()).to.have.length(1);
  });
  const toService = (more, allowed) => deliver({ url: `http://hook.shop.svc:${server.port}/path`, ...more }, allowed);

  it("posts to a Service's cluster IP, under its name", async () => {
    expect(await toService({ secretName: 's' })).to.equal(undefined);
    expect(server.json('/path')).to.deep.equal([{ a: 1 }]);
    expect(server.requests[0].headers).to.include({
      host: `hook.shop.svc:${server.port}`,
      authorization: 'Bearer t0ken',
      'idempotency-key': 'key',
    });
  });

  it("quotes the start of a failing reply as one line, but only of the namespace's own pods, and with no Secret", async () => {
    server.answer = () => [500, `\u001b[31m3 tests\r\n failed\u0000${'!'.repeat(5000)}`];
    for (const allowed of [[], ['hook.shop.svc']])
      expect(await toService({}, allowed)).to.match(/^it answered 500: 3 tests failed !{240}…$/);
    expect(await toService({ secretName: 's' })).to.equal('it answered 500');
    expect(await deliver({ url: server.url }, ['127.0.0.1'])).to.equal('it answered 500');
    service.spec.selector = undefined;
    expect(await toService({}, ['hook.shop.svc'])).to.equal('it answered 500');
  });

  it('refuses a Service that could stand for another host or port', async () => {
    service.spec.ports = [{ port: 80 }];
    expect(await toService()).to.include('has no port');
    for (const spec of [{ type: 'ExternalName' }, { clusterIP: 'None' }]) {
      service = { spec: { ...spec, selector: { app: 'hook' } } };
      for (const allowed of [[], ['hook.shop.svc']])
        expect(await toService({}, allowed)).to.equal('Service/hook has no cluster IP');
    }
    expect(server.requests).to.deep.equal([]);
  });

  it('refuses a Service with no selector, named in the spec or in a Secret, unless its host is allowed', async () => {
    secret.data.url = btoa(`http://hook.shop.svc:${server.port}/private`);
    const fromSecret = { url: undefined, secretName: 's' };
    const refusal = "Service/hook has no selector, and the URL's host is not in the controller's --allowed-hosts";
    for (const selector of [undefined, {}]) {
      service.spec.selector = selector;
      expect([await toService(), await toService(fromSecret)]).to.deep.equal([refusal, refusal]);
    }
    expect(await toService({}, ['other.shop.svc', 'hook.shop.svc:1', '127.0.0.1'])).to.equal(refusal);
    expect(server.requests).to.deep.equal([]);

    await toService({}, ['hook.shop.svc']);
    await toService(fromSecret, [`hook.shop.svc:${server.port}`]);
    expect(server.requests.map(({ path }) => path)).to.deep.equal(['/path', '/private']);
  });

  it("refuses a Service with an endpoint that is none of its pods', unless its host is allowed", async () => {
    const slice = (address, conditions) => ({ endpoints: [{ addresses: [address], conditions }] });
    listed.Pod = [{ status: { podIP: '127.0.0.2', podIPs: [{ ip: '127.0.0.2' }, { ip: '::1' }] } }, {}];
    listed.EndpointSlice = [slice('127.0.0.2'), slice('::1'), slice('127.0.0.3', { ready: false, serving: false }), {}];
    expect(await toService()).to.equal(undefined);

    for (const conditions of [undefined, { ready: false, serving: true, terminating: true }]) {
      listed.EndpointSlice[2] = slice('127.0.0.3', conditions);
      expect(await toService()).to.include('Service/hook has an endpoint that is not one of its pods');
    }
    expect(server.requests).to.have.length(1);
    expect(await toService({}, ['hook.shop.svc'])).to.equal(undefined);
  });

  it('holds a URL from a Secret to the same rule, and does not quote it', async () => {
    expect(await deliver({ secretName: 's' }))
      .to.include('its URL must name a Service')
      .and.not.include('private');
    expect(await deliver({ secretName: 's' }, ['127.0.0.1'])).to.equal(undefined);
    expect(server.requests.map(({ path }) => path)).to.deep.equal(['/private']);
  });

  it('uses no Secret that lacks the label', async () => {
    secret.metadata.labels = {};
    expect(await toService({ secretName: 's' })).to.include('no Secret/s with the label');
    expect(server.requests).to.deep.equal([]);
  });

  it('sends no token that would add a header', async () => {
    secret.data.token = btoa('t0ken\r\nx-more: 1');
    expect(await toService({ secretName: 's' })).to.equal('the request failed (ERR_INVALID_CHAR)');
  });

  it('follows no redirect', async () => {
    server.answer = () => [307, 'words', { location: `${server.url}/next` }];
    expect(await toService()).to.equal('it answered 307: words');
    expect(server.requests).to.have.length(1);
  });

  it('gives up on a receiver that hangs', async () => {
    server.answer = () => undefined;
    expect(await toService({ timeoutSeconds: 0.1 })).to.equal('no answer within 0.1s');
  });
});
