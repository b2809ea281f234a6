import { once } from 'node:events';
import { request } from 'node:https';
import { json } from 'node:stream/consumers';
import { connect } from 'node:tls';
import { expect } from 'chai';
import { createAuthority, issueServingCertificate } from '../../../src/controller/admission/certificates.js';
import { WebhookServer } from '../../../src/controller/admission/server.js';

describe('closing the webhook server', () => {
  let server, target, handler, spare;

  beforeEach(async () => {
    const authority = await createAuthority({ days: 1 });
    const observers = { onReview() {}, onError: expect.fail };
    server = new WebhookServer(new Map([['/hold', () => handler()]]), observers);
    server.useCertificate(await issueServingCertificate(authority, '127.0.0.1'));
    await once(server.https.listen(0, '127.0.0.1'), 'listening');
    target = { host: '127.0.0.1', port: server.https.address().port, ca: authority.cert };
    spare = connect(target).resume();
    await once(server.https, 'secureConnection');
  });

  afterEach(() => spare.destroy());

  it('does not wait for a connection that has never carried a request', async () => {
    await Promise.all([server.close(), once(spare, 'close')]);
    expect(spare.destroyed).to.equal(true);
  });

  it('answers a review that is under way', async () => {
    let closed;
    handler = async () => {
      closed = server.close();
      await new Promise(setImmediate);
      return { allowed: true };
    };
    const review = request({ ...target, method: 'POST', path: '/hold' }).end(JSON.stringify({ request: { uid: 'a' } }));
    const [answer] = await once(review, 'response');
    expect((await json(answer)).response).to.deep.equal({ uid: 'a', allowed: true });
    await closed;
  });
});
