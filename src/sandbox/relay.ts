import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { ApiError, messageOf } from '../core/objects/api-error.js';
import type { Transport } from '../kube/transport.js';
import { DelayQueue } from './delay-queue.js';
import { restrictToLoopback } from './loopback-only.js';
import type { PodNetwork } from './pod-network.js';

/** Watches are kept open, because the end of one is delayed too, which doubles the lag of the next events. */
const WATCH_SECONDS = 7 * 24 * 3600;

/** These are the paths that Traefik needs. The relay uses the admin's credentials, so it refuses all others. */
const READABLE = [
  /^\/api\/v1\/(?:namespaces\/[\w-]+\/)?(namespaces|services|secrets|configmaps|nodes)$/,
  /^\/apis\/discovery\.k8s\.io\/v1\/(?:namespaces\/[\w-]+\/)?(endpointslices)$/,
  /^\/apis\/(?:networking\.k8s\.io\/v1|traefik\.io\/v1alpha1)\/(?:namespaces\/[\w-]+\/)?(\w+)$/,
  /^\/apis\/gateway\.networking\.k8s\.io\/\w+\/(?:namespaces\/[\w-]+\/)?(\w+)(?:\/[\w.-]+)?$/,
];
const WRITABLE = [/^\/apis\/gateway\.networking\.k8s\.io\/\w+\/(?:namespaces\/[\w-]+\/)?(\w+)\/[\w.-]+\/status$/];

/** Sits between Traefik and the API server. It delays watch events, and rewrites every backend address to loopback. */
export class Relay {
  readonly #delay = new DelayQueue();
  readonly #server: Server = createServer((request, response) => {
    this.#handle(request, response).catch((error: unknown) => {
      sendError(response, error);
    });
  });

  constructor(
    private readonly upstream: Transport,
    private readonly network: PodNetwork,
  ) {}

  /** Resolves to the relay's URL. */
  async listen(): Promise<string> {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  setLag(ms: number): void {
    this.#delay.setLag(ms);
  }

  close(): void {
    this.#server.close().closeAllConnections();
    this.upstream.close();
  }

  async #handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method = 'GET' } = request;
    const url = new URL(request.url ?? '/', 'http://127.0.0.1');
    const allowed = method === 'GET' ? READABLE : WRITABLE;
    const resource = allowed.map((pattern) => pattern.exec(url.pathname)?.[1]).find((match) => match !== undefined);
    if (!resource) throw new ApiError(403, 'Forbidden', `the relay does not pass on ${method} ${url.pathname}`);
    if (url.searchParams.get('watch') === 'true') return this.#watch(resource, url, response);

    const answer = (await this.upstream.request({
      method,
      path: url.pathname + url.search,
      userAgent: 'traefik',
      body: method === 'GET' ? undefined : await json(request),
      contentType: request.headers['content-type'],
    })) as { items?: object[] };
    const restricted = answer.items
      ? { ...answer, items: answer.items.map((item) => restrictToLoopback(resource, item, this.network)) }
      : restrictToLoopback(resource, answer, this.network);
    writeJsonHead(response, 200).end(JSON.stringify(restricted));
  }

  async #watch(resource: string, url: URL, response: ServerResponse): Promise<void> {
    const disconnected = new AbortController();
    response.on('close', () => {
      disconnected.abort();
    });
    url.searchParams.delete('timeout');
    url.searchParams.set('timeoutSeconds', String(WATCH_SECONDS));
    const onEvent = (value: unknown): void => {
      const { type, object } = value as { type: string; object: object };
      const event = { type, object: type === 'ERROR' ? object : restrictToLoopback(resource, object, this.network) };
      this.#delay.push(() => response.write(`${JSON.stringify(event)}\n`));
    };
    const path = url.pathname + url.search;
    await this.upstream.stream(
      { method: 'GET', path, timeoutMs: WATCH_SECONDS * 1000, signal: disconnected.signal },
      onEvent,
      () => {
        writeJsonHead(response, 200).flushHeaders();
      },
    );
    this.#delay.push(() => response.end());
  }
}

function writeJsonHead(response: ServerResponse, code: number): ServerResponse {
  return response.writeHead(code, { 'content-type': 'application/json' });
}

function sendError(response: ServerResponse, error: unknown): void {
  if (response.headersSent) {
    response.destroy();
    return;
  }
  const { code, reason } = error instanceof ApiError ? error : { code: 502, reason: '' };
  const status = { apiVersion: 'v1', kind: 'Status', status: 'Failure', code, reason, message: messageOf(error) };
  writeJsonHead(response, code).end(JSON.stringify(status));
}
