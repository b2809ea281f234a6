import { once } from 'node:events';
import { createServer, type Server, type ServerResponse } from 'node:http';
import type { Pod } from '../core/objects/kinds.js';

const DEFAULT_PORT = 8080;
/** Closing needs a deadline, because a connection that never sends a request would keep the server open. */
const CLOSE_DEADLINE_MS = 1000;

/** The tag of the first container's image. */
export function tagOf(pod: Pod): string {
  return /^[^@]*?:([^:/@]+)(?:@|$)/.exec(pod.spec.containers[0]?.image ?? '')?.[1] ?? 'latest';
}

export function numberAnnotation(pod: Pod, name: string): number {
  return Number(pod.metadata.annotations?.[`sandbox.sluice.dev/${name}`]) || 0;
}

/** Takes the place of a pod's containers, and answers any HTTP request with their image tag. */
export class PodServer {
  /** Counts responses by status code. As in Prometheus client libraries, a series appears with its first response. */
  readonly #answered = new Map<number, number>();
  // Idle connections are never closed, because that would race with the proxy's next request on one.
  protected readonly server: Server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    if (request.headers['x-echo']) response.setHeader('x-echo', request.headers['x-echo']);
    if (!this.listening) response.setHeader('connection', 'close');
    if (request.url === '/metrics') {
      const lines = this.metrics().map((line) => `${line}\n`);
      response.writeHead(200, { 'content-type': 'text/plain; version=0.0.4' }).end(lines.join(''));
    } else this.answer(response);
  });

  constructor(public pod: Pod) {}

  get listening(): boolean {
    return this.server.listening;
  }

  async listen(host: string): Promise<void> {
    const [container] = this.pod.spec.containers;
    await once(this.server.listen(container?.ports?.[0]?.containerPort ?? DEFAULT_PORT, host), 'listening');
  }

  /** Refuses new connections, and answers the requests that have arrived. */
  async close(): Promise<void> {
    if (!this.listening) return;
    const deadline = setTimeout(this.kill.bind(this), CLOSE_DEADLINE_MS);
    await once(this.server.close(), 'close');
    clearTimeout(deadline);
  }

  kill(): void {
    this.server.close().closeAllConnections();
  }

  protected answer(response: ServerResponse): void {
    const code = Math.random() < numberAnnotation(this.pod, 'error-rate') ? 500 : 200;
    this.#answered.set(code, (this.#answered.get(code) ?? 0) + 1);
    response.writeHead(code, { 'content-type': 'text/plain', 'x-pod': this.pod.metadata.name }).end(tagOf(this.pod));
  }

  protected metrics(): string[] {
    return [...this.#answered].map(([code, count]) => `http_requests_total{code="${code}"} ${count}`);
  }
}
