import {
  request as plainRequest,
  type IncomingHttpHeaders,
  type IncomingMessage,
  type OutgoingHttpHeaders,
} from 'node:http';
import { request as tlsRequest } from 'node:https';
import { finished } from 'node:stream/promises';
import { abortWith } from '../../kube/pause.js';

export interface PostRequest {
  url: URL;
  /** Where to connect, in place of what DNS says of the URL's host. */
  address?: string;
  headers: OutgoingHttpHeaders;
  /** With none, the request is a GET. */
  body: string | undefined;
  /** Trusted in place of the system's authorities. */
  ca?: string;
  /** A client certificate and its key. */
  cert?: string;
  key?: string;
  timeoutSeconds: number;
  onHeaders?: (headers: IncomingHttpHeaders) => void;
  /** Unset to leave the reply's body unread. The time that it takes does not count towards the timeout. */
  onBody?: (chunk: Buffer) => Promise<void>;
  /** In place of `onBody`: given the start of the body of a reply that is no 2xx. */
  onFailure?: (start: Buffer) => void;
}

/** The reply is past one of our limits. */
export class ReplyRefused extends Error {}

/** Node limits one set of headers, but would read interim replies and blank lines without end. */
const MAX_BYTES_BEFORE_BODY = 128 * 1024;

const FAILURE_BYTES = 1024;
const FAILURE_BODY_MS = 1000;

/** The code is the answer, so a body that breaks off or never ends is cut where it is. */
async function startOf(response: IncomingMessage): Promise<Buffer> {
  let start = Buffer.alloc(0);
  response.on('data', (chunk: Buffer) => {
    start = Buffer.concat([start, chunk], Math.min(FAILURE_BYTES, start.length + chunk.length));
    if (start.length === FAILURE_BYTES) response.destroy();
  });
  await finished(response, { signal: AbortSignal.timeout(FAILURE_BODY_MS) }).catch(() => undefined);
  return start;
}

function send(post: PostRequest, signal: AbortSignal): Promise<IncomingMessage> {
  const { url, address, body, ca, cert, key } = post;
  const headers = { ...post.headers, host: url.host, 'user-agent': 'sluice' };
  const method = body === undefined ? 'GET' : 'POST';
  const options = { method, headers, ca, cert, key, signal, agent: false, ...(address && { hostname: address }) };
  return new Promise((resolve, reject) => {
    const request = (url.protocol === 'https:' ? tlsRequest : plainRequest)(url, options, resolve);
    request.on('socket', (socket) => {
      const limit = (): void => {
        if (socket.bytesRead > MAX_BYTES_BEFORE_BODY)
          request.destroy(new ReplyRefused(`it sent more than ${MAX_BYTES_BEFORE_BODY} bytes, and no answer`));
      };
      request.on('response', () => socket.off('data', limit));
      socket.on('data', limit);
    });
    // With no listener, a switch of protocols would end the request with neither a response nor an error.
    request.on('upgrade', (response, socket) => {
      socket.destroy();
      reject(new ReplyRefused(`it answered ${response.statusCode ?? 0}`));
    });
    request.on('error', reject).end(body);
  });
}

/**
 * One request, with no retry and no redirect. Resolves to the reply's code. Its errors quote neither the request nor the
 * reply, so status may show them.
 */
export async function post(request: PostRequest, signal: AbortSignal): Promise<number> {
  const { timeoutSeconds, onBody } = request;
  const cancel = new AbortController();
  const expire = cancel.abort.bind(cancel);
  let deadline = performance.now() + timeoutSeconds * 1000;
  let timer = setTimeout(expire, timeoutSeconds * 1000);
  const unlink = abortWith(cancel, [signal]);
  let response: IncomingMessage | undefined;
  try {
    signal.throwIfAborted();
    response = await send(request, cancel.signal);
    request.onHeaders?.(response.headers);
    if (onBody) {
      for await (const chunk of response as AsyncIterable<Buffer>) {
        const leftMs = deadline - performance.now();
        clearTimeout(timer);
        await onBody(chunk);
        deadline = performance.now() + leftMs;
        timer = setTimeout(expire, leftMs);
      }
    }
    const { statusCode = 0 } = response;
    if (request.onFailure && statusCode > 299) request.onFailure(await startOf(response));
    return statusCode;
  } catch (error) {
    if (error instanceof ReplyRefused) throw error;
    const { code = 'unknown error' } = error as NodeJS.ErrnoException;
    const message = cancel.signal.aborted ? `no answer within ${timeoutSeconds}s` : `the request failed (${code})`;
    throw new Error(message, { cause: error });
  } finally {
    response?.destroy();
    clearTimeout(timer);
    unlink();
  }
}
