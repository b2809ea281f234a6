import 'reflect-metadata';
import { KeyObject, X509Certificate } from 'node:crypto';
import { join } from 'node:path';
import { X509CertificateGenerator } from '@peculiar/x509';
import { expect } from 'chai';
import { createAuthority, issueServingCertificate } from '../../../../src/controller/admission/certificates.js';
import { credentialsFrom } from '../../../../src/controller/external/sources/auth/library-call.js';
import { expectError, STEADY } from '../../../support/sources/contract.js';
import { Harness, json } from '../../../support/sources/harness.js';
import { signerOf } from '../../../support/sources/signature.js';

const ANSWER = json({ status: 'success', data: { resultType: 'scalar', result: [1, '0.25'] } });
const formOf = ({ body }) => Object.fromEntries(new URLSearchParams(body));

async function clientPair(name) {
  const signingAlgorithm = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
  const keys = await crypto.subtle.generateKey(signingAlgorithm, true, ['sign', 'verify']);
  const cert = await X509CertificateGenerator.createSelfSigned({ name: `CN=${name}`, keys, signingAlgorithm });
  return { cert: cert.toString('pem'), key: KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' }) };
}

describe("a Prometheus source's credentials, against mocks", () => {
  const h = Harness.forEachTest();
  const load = (fields) =>
    expect(h.load({ metrics: { type: 'prometheus', url: h.server.url, ...fields } })).to.deep.equal([]);
  const read = (options) => h.read('up{a="b c+é"}', options);
  const lastHeaders = () => h.server.requests.at(-1).headers;
  beforeEach(() => (h.server.answer = () => ANSWER));

  it('are sent as basic auth, and their password is not quoted', async () => {
    load({ basicAuth: { username: 123, password: h.file('password', 'pä:ss\n') } });
    expect(await read()).to.deep.equal(STEADY);
    expect(lastHeaders().authorization).to.equal(`Basic ${Buffer.from('123:pä:ss').toString('base64')}`);
    h.server.answer = () => json({ status: 'error', error: 'parse error: pä:ss' }, 400);
    expectError(await read(), 'answered 400: run the query there');
  });

  it('may be missing at first', async () => {
    load({ bearerToken: { file: join(h.directory, 'token') } });
    expectError(await read(), 'the file of bearerToken cannot be read (ENOENT)');
    h.file('token', 'a');
    expect(await read()).to.deep.equal(STEADY);
  });

  it('sign the path, the parameters, the headers and the body with SigV4', async () => {
    const accessKey = { id: 'AKIDEXAMPLE', secret: h.file('secret', 'first'), sessionToken: h.file('session', 'a/+=') };
    const url = `${h.server.url}/workspaces/ws-1/?b=1 2&a=*`;
    load({ url, headers: { 'X-Amz-Extra': 'a' }, sigv4: { region: 'eu-west-1', accessKey } });
    for (const secret of ['first', 'second']) {
      h.file('secret', secret);
      expect(await read()).to.deep.equal(STEADY);
      const request = h.server.requests.at(-1);
      expect(signerOf(request, secret)).to.deep.equal({ id: 'AKIDEXAMPLE', region: 'eu-west-1', service: 'aps' });
      expect(signerOf({ ...request, body: 'query=down' }, secret)).to.equal(undefined);
    }
    expect(lastHeaders()).to.include({ 'x-amz-security-token': 'a/+=' });
  });

  it("lose all but the code of a vendor's error", async () => {
    const messageFor = (fields) =>
      credentialsFrom('AWS', Promise.reject(Object.assign(new Error('s3cret'), fields))).catch((each) => each.message);
    const start = 'the controller got no credentials from AWS: ';
    expect(await messageFor({ $metadata: { httpStatusCode: 403 } })).to.equal(`${start}it answered 403`);
    expect(await messageFor({ status: 's3cret' })).to.include(`${start}none were found`);
  });

  it('present a client certificate, read a renewed one, and name a bad one', async () => {
    const [authority, first, second] = await Promise.all([
      createAuthority({ days: 1 }),
      clientPair('a'),
      clientPair('b'),
    ]);
    const tls = await issueServingCertificate(authority, '127.0.0.1');
    const server = await h.serve({ tls: { ...tls, requestCert: true, ca: [first.cert, second.cert] } });
    server.answer = () => ANSWER;
    let subject;
    server.server.on('secureConnection', (socket) => (subject = socket.getPeerX509Certificate().subject));
    const write = ({ cert, key }) => ({ cert: h.file('tls.crt', cert), key: h.file('tls.key', key) });
    const [url, ca] = [server.url, h.file('ca.crt', authority.cert)];

    load({ url, ca });
    expectError(await read(), 'the request failed');
    load({ url, clientCertificate: write(first) });
    expectError(await read(), 'UNABLE_TO_VERIFY_LEAF_SIGNATURE');
    load({ url, ca, clientCertificate: write(first) });
    for (const pair of [first, second]) {
      write(pair);
      expect(await read()).to.deep.equal(STEADY);
      expect(subject).to.equal(new X509Certificate(pair.cert).subject);
    }
    write({ ...first, key: 's3cret' });
    expectError(await read(), 'the file of clientCertificate.key is not PEM');
    write({ ...first, key: second.key });
    expectError(await read(), 'clientCertificate is not a certificate with its own unencrypted key');
  });

  describe('from OAuth2', () => {
    let issuer;
    const grant = (fields) => () => json({ access_token: `token-${issuer.requests.length}`, ...fields });
    const loadOAuth2 = (fields) => load({ oauth2: { tokenUrl: issuer.url, clientId: 'a:b', ...fields } });
    const tokenUsed = async () => (await read(), lastHeaders().authorization);
    beforeEach(async () => {
      issuer = await h.serve();
      issuer.answer = grant({ token_type: 'Bearer', expires_in: '3599' });
      loadOAuth2({ clientSecret: h.file('secret', 's3cret+é'), scopes: ['read', 'metrics'] });
    });

    it('are one token for all queries, until the secret changes or the server refuses it', async () => {
      expect(await Promise.all([...'abc'].map((name) => read({ name })))).to.deep.equal(Array(3).fill(STEADY));
      expect(await tokenUsed()).to.equal('Bearer token-1');
      expect(formOf(issuer.requests[0])).to.deep.equal({ grant_type: 'client_credentials', scope: 'read metrics' });
      expect(issuer.requests[0].headers.authorization).to.equal(`Basic ${btoa('a%3Ab:s3cret%2B%C3%A9')}`);
      h.file('secret', 'other');
      expect(await tokenUsed()).to.equal('Bearer token-2');
      h.server.answer = () => [401];
      await read();
      expect(await tokenUsed()).to.equal('Bearer token-3');
    });

    it('are renewed when they expire', async () => {
      issuer.answer = grant({ expires_in: 0 });
      expect([await tokenUsed(), await tokenUsed()]).to.deep.equal(['Bearer token-1', 'Bearer token-2']);
    });

    it('can be asked for with the secret in the body, or with an assertion', async () => {
      loadOAuth2({ clientSecret: h.file('secret', 's3cret'), secretInBody: true, parameters: { resource: 'r' } });
      await read();
      loadOAuth2({ clientAssertion: h.file('jwt', 'a.b.c') });
      await read();
      const common = { grant_type: 'client_credentials', client_id: 'a:b' };
      const type = 'urn:ietf:params:oauth:client-assertion-type:jwt-bearer';
      expect(issuer.requests.map(formOf)).to.deep.equal([
        { ...common, client_secret: 's3cret', resource: 'r' },
        { ...common, client_assertion_type: type, client_assertion: 'a.b.c' },
      ]);
      expect(issuer.requests.map(({ headers }) => headers.authorization)).to.deep.equal([undefined, undefined]);
    });

    it('name a refusal without quoting it, and are asked for again', async () => {
      for (const [reply, cause] of [
        [json({ error: 'invalid_client', error_description: 's3cret' }, 401), '401 (invalid_client)'],
        [json({ error: 's3cret' }, 400), '400'],
        [json({ access_token: 's3cret\r\n' }), '200'],
        [[307, '', { location: h.server.url }], '307'],
      ]) {
        issuer.answer = () => reply;
        expect((await read()).detail).to.equal(`source metrics: oauth2.tokenUrl gave no token: it answered ${cause}`);
      }
      expect(h.server.requests).to.deep.equal([]);
      issuer.answer = grant();
      expect(await read()).to.deep.equal(STEADY);
    });
  });
});
