import { once } from 'node:events';
import { createServer } from 'node:net';
import { mock } from 'node:test';
import { expect } from 'chai';
import { post } from '../../../src/controller/external/http-post.js';

describe('a POST', () => {
  let server, answer;

  beforeEach(async () => {
    server = createServer((socket) => socket.on('error', () => {}).once('data', () => answer(socket)));
    await once(server.listen(0, '127.0.0.1'), 'listening');
  });

  afterEach(() => {
    mock.timers.reset();
    server.close();
  });

  /** Resolves to the code, or to the error's message. */
  function send(more) {
    const url = new URL(`http://127.0.0.1:${server.address().port}`);
    const request = { url, headers: {}, body: '{}', timeoutSeconds: 300, ...more };
    return post(request, new AbortController().signal).catch(({ message }) => message);
  }

  const INTERIM = 'HTTP/1.1 102 Processing\r\n\r\n';
  const OK = 'HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\n';

  it('waits through an interim reply for each second of the longest timeout', async () => {
    answer = (socket) => socket.end(`${INTERIM.repeat(300)}${OK}ok`);
    expect(await send()).to.equal(200);
  });

  for (const [what, filler] of Object.entries({ 'interim replies': INTERIM, 'blank lines': '\r\n' })) {
    it(`hangs up on a flood of ${what}`, async () => {
      answer = (socket) => socket.write(filler.repeat(100_000));
      expect(await send()).to.equal('it sent more than 131072 bytes, and no answer');
    });
  }

  it('ends when the receiver switches protocols', async () => {
    answer = (socket) => socket.write('HTTP/1.1 101 Switching\r\nconnection: upgrade\r\nupgrade: other\r\n\r\n');
    expect(await send()).to.equal('it answered 101');
  });

  it('does not count our own reading of the body towards the timeout', async () => {
    mock.timers.enable({ apis: ['setTimeout'] });
    let peer;
    answer = (socket) => (peer = socket).write(`${OK}o`);
    const onBody = async (chunk) => {
      mock.timers.tick(600_000);
      if (String(chunk) === 'o') peer.write('k');
    };
    expect(await send({ onBody })).to.equal(200);
  });

  it('gives up on a body that stops', async () => {
    answer = (socket) => socket.write(`${OK}o`);
    expect(await send({ timeoutSeconds: 0.1, onBody: async () => {} })).to.equal('no answer within 0.1s');
  });
});
