import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { isIPv4, type AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { ApiError, messageOf } from '../core/objects/api-error.js';
import type { EndpointSlice, Service } from '../core/objects/kinds.js';
import type { KubeObject } from '../core/objects/object.js';
import type { Transport } from '../kube/transport.js';
import { loopbackOf, type PodNetwork } from './pod-network.js';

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

const GATEWAY_API = '/apis/gateway.networking.k8s.io/';

/** By UID, the last delayed event of each object in a watch. */
type Versions = Map<string | undefined, { content: string; sent: boolean }>;

/** Sits between Traefik and the API server. It delays watch events, and rewrites every backend address to loopback. */
export class Relay {
  /** Decides when a watch event is delivered, and must keep their order. */
  delay: (deliver: () => void) => void = queueMicrotask;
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

    const body = method === 'GET' ? undefined : await json(request);
    const contentType = request.headers['content-type'];
    const forwarded = { method, path: url.pathname + url.search, userAgent: 'traefik', body, contentType };
    const answer = (await this.upstream.request(forwarded)) as { items?: object[] };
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
    const versions: Versions = new Map();
    const onEvent = (value: unknown): void => {
      const { type, object } = value as { type: string; object: KubeObject };
      const event = { type, object: type === 'ERROR' ? object : restrictToLoopback(resource, object, this.network) };
      const send = (): void => void response.write(`${JSON.stringify(event)}\n`);
      if (type === 'ERROR' || !url.pathname.startsWith(GATEWAY_API)) this.delay(send);
      else this.#delayUnlessStatus(versions, type, object, send);
    };
    const path = url.pathname + url.search;
    const watch = { method: 'GET', path, timeoutMs: WATCH_SECONDS * 1000, signal: disconnected.signal };
    await this.upstream.stream(watch, onEvent, () => {
      writeJsonHead(response, 200).flushHeaders();
    });
    this.delay(() => response.end());
  }

  /**
   * Traefik writes a status again and again until it sees it, five times a second, and loads no routes meanwhile. So
   * an event that changes only status is not delayed, unless it would overtake another of the same object.
   */
  #delayUnlessStatus(versions: Versions, type: string, { metadata }: KubeObject, send: () => void): void {
    const { uid, generation, labels, annotations } = metadata;
    const version = { content: JSON.stringify([generation, labels, annotations]), sent: false };
    const previous = versions.get(uid);
    if (type === 'MODIFIED' && previous?.sent && previous.content === version.content) {
      send();
      return;
    }
    if (type === 'DELETED') versions.delete(uid);
    else versions.set(uid, version);
    this.delay(() => {
      version.sent = true;
      send();
    });
  }
}

/** Rewrites an EndpointSlice or a Service so that the proxy can send traffic only to loopback addresses. */
function restrictToLoopback(resource: string, object: object, network: PodNetwork): object {
  if (resource === 'endpointslices') return restrictSlice(object, network);
  return resource === 'services' ? restrictService(object) : object;
}

function restrictSlice(slice: Partial<EndpointSlice>, network: PodNetwork): object {
  const endpoints = (slice.endpoints ?? [])
    .filter(({ addresses }) => addresses.every((address) => network.owns(address)))
    .map((endpoint) => ({ ...endpoint, addresses: endpoint.addresses.map(loopbackOf) }));
  return { ...slice, endpoints };
}

/** Keeps only known fields: an ExternalName Service becomes a headless one with no target. */
function restrictService(service: Partial<Service>): object {
  const { ports, clusterIP = '' } = service.spec ?? {};
  const isLoopback = isIPv4(clusterIP) && clusterIP.startsWith('127.');
  return { ...service, spec: { type: 'ClusterIP', clusterIP: isLoopback ? clusterIP : 'None', ports }, status: {} };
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
