import { request as plainRequest, type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import { request as tlsRequest } from 'node:https';
import { abortWith } from '../../kube/pause.js';

export interface PostRequest {
  url: URL;
  /** Where to connect, in place of what DNS says of the URL's host. */
  address?: string;
  headers: OutgoingHttpHeaders;
  body: string;
  /** Trusted in place of the system's authorities. */
  ca?: string;
  timeoutSeconds: number;
  /** Unset to leave the reply's body unread. */
  maxReplyBytes?: number;
}

export interface Reply {
  code: number;
  body: string;
}

class ReplyTooLong extends Error {}

async function readBody(response: IncomingMessage, maxBytes: number): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    if ((bytes += chunk.length) > maxBytes) throw new ReplyTooLong(`the reply is longer than ${maxBytes} bytes`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

async function send(post: PostRequest, signal: AbortSignal): Promise<Reply> {
  const { url, address, body, ca, maxReplyBytes } = post;
  const headers = { ...post.headers, host: url.host, 'user-agent': 'sluice' };
  const options = { method: 'POST', headers, ca, signal, agent: false, ...(address && { hostname: address }) };
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    (url.protocol === 'https:' ? tlsRequest : plainRequest)(url, options, resolve).on('error', reject).end(body);
  });
  try {
    const reply = maxReplyBytes === undefined ? '' : await readBody(response, maxReplyBytes);
    return { code: response.statusCode ?? 0, body: reply };
  } finally {
    response.destroy();
  }
}

/** One POST, with no retry and no redirect. Its errors quote neither the request nor the reply, so status may show them. */
export async function post(request: PostRequest, signal: AbortSignal): Promise<Reply> {
  const cancel = new AbortController();
  const timer = setTimeout(cancel.abort.bind(cancel), request.timeoutSeconds * 1000);
  const unlink = abortWith(cancel, [signal]);
  try {
    signal.throwIfAborted();
    return await send(request, cancel.signal);
  } catch (error) {
    if (error instanceof ReplyTooLong) throw error;
    const { code = 'unknown error' } = error as NodeJS.ErrnoException;
    const timedOut = cancel.signal.aborted;
    const message = timedOut ? `no answer within ${request.timeoutSeconds}s` : `the request failed (${code})`;
    throw new Error(message, { cause: error });
  } finally {
    clearTimeout(timer);
    unlink();
  }
}
