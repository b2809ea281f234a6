import { once } from 'node:events';
import { createServer, type Http2Server, type ServerHttp2Session } from 'node:http2';
import { PodServer, tagOf } from '../../../src/sandbox/pod-server.js';

/** The application in a pod whose port is named `grpc`. It answers any unary call with its image tag. */
export class GrpcPodServer extends PodServer {
  protected readonly server: Http2Server = createServer();
  readonly #sessions = new Set<ServerHttp2Session>();

  constructor(pod) {
    super(pod);
    this.server.on('session', (session) => {
      this.#sessions.add(session.on('close', () => this.#sessions.delete(session)));
    });
    this.server.on('request', (request, response) => {
      const message = Buffer.from(tagOf(this.pod));
      const prefix = Buffer.alloc(5);
      prefix.writeUInt32BE(message.length, 1);
      request.resume().on('end', () => {
        response.writeHead(200, { 'content-type': 'application/grpc' }).addTrailers({ 'grpc-status': '0' });
        response.end(Buffer.concat([prefix, message]));
      });
    });
  }

  async close(): Promise<void> {
    if (!this.listening) return;
    const closed = once(this.server.close(), 'close');
    for (const session of this.#sessions) session.close();
    await closed;
  }

  kill(): void {
    this.server.close();
    for (const session of this.#sessions) session.destroy();
  }
}
