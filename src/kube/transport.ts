import { setMaxListeners } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { KubeConfig } from '@kubernetes/client-node';
import { ApiError } from '../core/objects/api-error.js';
import { parseJson } from '../core/objects/json.js';
import { serverOf } from './kubeconfig.js';
import { abortWith } from './pause.js';

const REQUEST_TIMEOUT_MS = 30_000;
const THROTTLED_RETRIES = 5;

export interface ApiRequest {
  method: string;
  /** With its query, already encoded. */
  path: string;
  body?: unknown;
  contentType?: string;
  /** The API server makes it the field manager of a write that names none. */
  userAgent?: string;
  /** Covers the whole exchange, the last byte of the answer included. */
  timeoutMs?: number;
  signal?: AbortSignal;
  /** Called at the last moment before each attempt leaves. If it throws, nothing is sent. */
  guard?: () => void;
}

interface Connection {
  config: KubeConfig;
  server: URL;
  agent: http.Agent;
  ended: AbortController;
}

/** Exchanges JSON with one API server over shared keep-alive connections. */
export class Transport {
  #connection: Connection;

  constructor(
    config: KubeConfig,
    private readonly onClose?: () => void,
  ) {
    this.#connection = connectionTo(config);
  }

  /** Aborts when the current configuration is replaced or closed. */
  get connectionEnded(): AbortSignal {
    return this.#connection.ended.signal;
  }

  /** Fails all requests in flight, so that no answer of the old server is taken for one of the new. */
  reconfigure(config: KubeConfig): void {
    const previous = this.#connection;
    this.#connection = connectionTo(config);
    disconnect(previous, 'the kubeconfig changed');
  }

  close(): void {
    this.onClose?.();
    disconnect(this.#connection, 'the client is closed');
  }

  request(request: ApiRequest): Promise<unknown> {
    return this.#exchange(request, async (response) => JSON.parse(await text(response)) as unknown);
  }

  /** Reads one JSON value a line, and resolves when the server ends the answer. */
  stream(request: ApiRequest, onValue: (value: unknown) => void, onOpen?: () => void): Promise<void> {
    return this.#exchange(request, async (response) => {
      onOpen?.();
      let partial = '';
      for await (const chunk of response.setEncoding('utf8') as AsyncIterable<string>) {
        const lines = (partial + chunk).split('\n');
        partial = lines.pop() ?? '';
        for (const line of lines) if (line.trim() !== '') onValue(JSON.parse(line));
      }
      if (partial.trim() !== '') onValue(JSON.parse(partial));
    });
  }

  async #exchange<R>(request: ApiRequest, read: (response: http.IncomingMessage) => Promise<R>): Promise<R> {
    const connection = this.#connection;
    const { method, path, timeoutMs = REQUEST_TIMEOUT_MS } = request;
    const cancel = new AbortController();
    const { signal } = cancel;
    const timer = setTimeout(() => {
      cancel.abort(new Error(`${method} ${path} timed out after ${timeoutMs} ms`));
    }, timeoutMs);
    const unlink = abortWith(cancel, [connection.ended.signal, ...(request.signal ? [request.signal] : [])]);
    try {
      for (let retries = 0; ; retries++) {
        const response = await send(connection, request, signal);
        const code = response.statusCode ?? 0;
        if (code >= 200 && code < 300) return await read(response);
        const refusal = refusalFrom(code, await text(response));
        if (code !== 429 || retries === THROTTLED_RETRIES) throw refusal;
        await sleep(retryAfterMs(response), undefined, { signal });
      }
    } catch (error) {
      throw signal.aborted ? signal.reason : error;
    } finally {
      clearTimeout(timer);
      unlink();
    }
  }
}

function connectionTo(config: KubeConfig): Connection {
  const server = serverOf(config);
  const agent = new (server.protocol === 'https:' ? https : http).Agent({ keepAlive: true });
  const ended = new AbortController();
  setMaxListeners(0, ended.signal);
  return { config, server, agent, ended };
}

function disconnect(connection: Connection, reason: string): void {
  connection.ended.abort(new Error(reason));
  connection.agent.destroy();
}

function send(connection: Connection, request: ApiRequest, signal: AbortSignal): Promise<http.IncomingMessage> {
  const { config, server, agent } = connection;
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    let outgoing: http.ClientRequest | undefined;
    signal.addEventListener('abort', () => {
      outgoing?.destroy();
      reject(signal.reason as Error);
    });
    const body = request.body === undefined ? undefined : JSON.stringify(request.body);
    const options: https.RequestOptions = { method: request.method, headers: headersFor(request, body) };
    const url = server.href.replace(/\/$/, '') + request.path;
    const start = (): void => {
      signal.throwIfAborted();
      outgoing = (server.protocol === 'https:' ? https : http).request(url, { ...options, agent }, resolve);
      endWhenConnected(outgoing.on('error', reject), body, request.guard);
    };
    // Per request, because token files rotate and exec credentials expire.
    config.applyToHTTPSOptions(options).then(start).catch(reject);
  });
}

/**
 * Runs the guard and sends the request only once the socket is connected. Otherwise Node would buffer the request and
 * send it after the handshake, however long the process had stalled since the guard allowed it.
 */
function endWhenConnected(outgoing: http.ClientRequest, body: string | undefined, guard?: () => void): void {
  const end = (): void => {
    try {
      guard?.();
      outgoing.end(body);
    } catch (error) {
      outgoing.destroy(error as Error);
    }
  };
  outgoing.once('socket', (socket) => {
    if (outgoing.reusedSocket) end();
    else socket.once(outgoing.protocol === 'https:' ? 'secureConnect' : 'connect', end);
  });
}

function headersFor(request: ApiRequest, body: string | undefined): http.OutgoingHttpHeaders {
  const headers = { accept: 'application/json', 'user-agent': request.userAgent ?? 'sluice' };
  if (body === undefined) return headers;
  const contentType = request.contentType ?? 'application/json';
  return { ...headers, 'content-type': contentType, 'content-length': Buffer.byteLength(body) };
}

function retryAfterMs(response: http.IncomingMessage): number {
  const seconds = Number(response.headers['retry-after']);
  return seconds >= 0 ? Math.min(seconds * 1000, REQUEST_TIMEOUT_MS) : 1000;
}

function refusalFrom(code: number, body: string): ApiError {
  const status = parseJson(body) as { reason?: string; message?: string } | null | undefined;
  return new ApiError(code, status?.reason ?? '', status?.message ?? (body.trim().slice(0, 500) || `HTTP ${code}`));
}
