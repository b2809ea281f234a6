import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { PodApplication } from './pod-application.js';

/** Closing needs a deadline, because a connection that never sends a request would keep the server open. */
const CLOSE_DEADLINE_MS = 1000;

/** Answers any HTTP request with its image tag. */
export class HttpPodServer extends PodApplication {
  /** Counts responses by status code. As in Prometheus client libraries, a series appears with its first response. */
  readonly #answered = new Map<number, number>();
  // Idle connections are never closed, because that would race with the proxy's next request on one.
  protected readonly server: Server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    const { name, tag, errorRate } = this.behaviour;
    if (request.headers['x-echo']) response.setHeader('x-echo', request.headers['x-echo']);
    if (!this.listening) response.setHeader('connection', 'close');
    if (request.url === '/metrics') {
      const lines = [...this.#answered].map(([code, count]) => `http_requests_total{code="${code}"} ${count}\n`);
      response.writeHead(200, { 'content-type': 'text/plain; version=0.0.4' }).end(lines.join(''));
      return;
    }
    const code = Math.random() < errorRate ? 500 : 200;
    this.#answered.set(code, (this.#answered.get(code) ?? 0) + 1);
    response.writeHead(code, { 'content-type': 'text/plain', 'x-pod': name }).end(tag);
  });

  async close(): Promise<void> {
    if (!this.listening) return;
    const deadline = setTimeout(this.kill.bind(this), CLOSE_DEADLINE_MS);
    await once(this.server.close(), 'close');
    clearTimeout(deadline);
  }

  kill(): void {
    this.server.close().closeAllConnections();
  }
}
