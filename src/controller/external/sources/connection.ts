import { createPrivateKey, X509Certificate } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import * as z from 'zod';
import { post, ReplyRefused } from '../http-post.js';
import { credentialSchema, readCredential, readToken, textOrCredentialSchema } from './credential.js';
import { RateLimited } from './rate-limit.js';

export const TIMEOUT_SECONDS = 10;
export const FORM = { 'content-type': 'application/x-www-form-urlencoded' };
/** Such a reply is parsed at once, while admission waits. */
const MAX_REPLY_BYTES = 1024 * 1024;
/** A request sets these itself. */
const RESERVED_HEADER = /^(connection|content-.*|host|transfer-encoding|user-agent)$/i;

function isPlainUrl(text: string): boolean {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  return url !== undefined && ['http:', 'https:'].includes(url.protocol) && !url.username && !url.password;
}

export const urlSchema = z
  .string()
  .refine(isPlainUrl, 'must be an http or https URL with no user or password')
  .transform((text) => new URL(text));

const headerName = z.string().refine((name) => /^[\w-]+$/.test(name) && !RESERVED_HEADER.test(name));

export const endpointFields = {
  url: urlSchema,
  ca: credentialSchema.optional(),
  clientCertificate: z.strictObject({ cert: credentialSchema, key: credentialSchema }).optional(),
  headers: z.record(headerName, textOrCredentialSchema).optional(),
  parameters: z.record(z.string(), textOrCredentialSchema).optional(),
};

export type Endpoint = z.output<z.ZodObject<typeof endpointFields>>;

export interface SourceRequest {
  /** Follows the endpoint's own path. */
  path?: string;
  parameters?: Record<string, string> | URLSearchParams;
  headers?: Record<string, string>;
  /** With none, the request is a GET. */
  body?: string;
}

export interface OutgoingRequest {
  url: URL;
  headers: Record<string, string>;
  body: string | undefined;
}

export interface Authorizer {
  /** The headers that prove who asks. Its errors quote no credential and no reply. */
  headers(request: OutgoingRequest, signal: AbortSignal): Promise<Record<string, string>>;
  /** Told that the server has answered 401. */
  onRefused?(): void;
}

export interface ReplyHead {
  code: number;
  headers: IncomingHttpHeaders;
  /** Those that the request carried, in case the reply quotes one. */
  credentials: string[];
}

export interface Reply extends ReplyHead {
  text: string;
}

/** Of a value that the administrator wrote out. A shorter one would be found in any text. */
function mayBeSecret(value: string): boolean {
  return value.length >= 8;
}

function credentialsIn(header: string): string[] {
  const token = header.slice(header.lastIndexOf(' ') + 1);
  if (!header.startsWith('Basic ')) return [token];
  const pair = Buffer.from(token, 'base64').toString();
  return [token, pair.slice(pair.indexOf(':') + 1)];
}

function isKeyPair({ cert, key }: Record<'cert' | 'key', string>): boolean {
  try {
    return new X509Certificate(cert).checkPrivateKey(createPrivateKey(key));
  } catch {
    return false;
  }
}

/** Sends requests to one server, with the administrator's credentials. It follows no redirect. */
export class Connection {
  constructor(
    /** The server's name in errors. */
    private readonly vendor: string,
    private readonly endpoint: Endpoint,
    private readonly authorizer?: Authorizer,
  ) {}

  /** Whether the administrator has given that parameter a value. */
  setsParameter(name: string): boolean {
    const { url, parameters = {} } = this.endpoint;
    return [...url.searchParams.keys(), ...Object.keys(parameters)].some(
      (each) => each.toLowerCase() === name.toLowerCase(),
    );
  }

  async stream(
    request: SourceRequest,
    onBody: (chunk: Buffer) => Promise<void>,
    signal: AbortSignal,
  ): Promise<ReplyHead> {
    const credentials: string[] = [];
    const outgoing = await this.#outgoing(request, credentials);
    const authorization = (await this.authorizer?.headers(outgoing, signal)) ?? {};
    credentials.push(...Object.values(authorization).flatMap(credentialsIn));
    const asSent = (text: string): string[] => [text, new URLSearchParams({ '': text }).toString().slice(1)];
    const head: ReplyHead = { code: 0, headers: {}, credentials: credentials.filter(Boolean).flatMap(asSent) };
    head.code = await post(
      {
        ...outgoing,
        ...(await this.#tls()),
        headers: { ...outgoing.headers, ...authorization },
        timeoutSeconds: TIMEOUT_SECONDS,
        onHeaders: (headers) => (head.headers = headers),
        onBody,
      },
      signal,
    );
    if (head.code === 401) this.authorizer?.onRefused?.();
    if (head.code === 429 || (head.code === 503 && head.headers['retry-after']))
      throw new RateLimited(this.vendor, head.headers);
    return head;
  }

  async send(request: SourceRequest, signal: AbortSignal): Promise<Reply> {
    const chunks: Buffer[] = [];
    let bytes = 0;
    const keep = (chunk: Buffer): Promise<void> => {
      if ((bytes += chunk.length) > MAX_REPLY_BYTES)
        throw new ReplyRefused(`the reply is longer than ${MAX_REPLY_BYTES} bytes`);
      chunks.push(chunk);
      return Promise.resolve();
    };
    const head = await this.stream(request, keep, signal);
    return { ...head, text: new TextDecoder().decode(Buffer.concat(chunks)) };
  }

  /** Adds those that it puts into the request to `credentials`. */
  async #outgoing(request: SourceRequest, credentials: string[]): Promise<OutgoingRequest> {
    const valuesOf = async (field: 'headers' | 'parameters'): Promise<[string, string][]> => {
      const pairs: [string, string][] = [];
      for (const [name, source] of Object.entries(this.endpoint[field] ?? {})) {
        const value = await (field === 'headers' ? readToken : readCredential)(`${field}.${name}`, source);
        if (typeof source === 'object' || mayBeSecret(value)) credentials.push(...credentialsIn(value));
        pairs.push([name, value]);
      }
      return pairs;
    };
    const url = new URL(this.endpoint.url);
    credentials.push(...[...url.searchParams.values()].filter(mayBeSecret));
    if (request.path) url.pathname = url.pathname.replace(/\/$/, '') + request.path;
    for (const pair of [...(await valuesOf('parameters')), ...new URLSearchParams(request.parameters)])
      url.searchParams.append(...pair);
    const headers = (await valuesOf('headers')).map(([name, value]) => [name.toLowerCase(), value] as const);
    return { url, headers: { ...request.headers, ...Object.fromEntries(headers) }, body: request.body };
  }

  async #tls(): Promise<Partial<Record<'ca' | 'cert' | 'key', string>>> {
    const { ca, clientCertificate: pair } = this.endpoint;
    const pem = async (field: string, credential: { file: string }): Promise<string> => {
      const text = await readCredential(field, credential);
      if (!text.includes('-----BEGIN ')) throw new Error(`the file of ${field} is not PEM`);
      return text;
    };
    if (this.endpoint.url.protocol !== 'https:') return {};
    const identity = pair && {
      cert: await pem('clientCertificate.cert', pair.cert),
      key: await pem('clientCertificate.key', pair.key),
    };
    if (identity && !isKeyPair(identity))
      throw new Error('clientCertificate is not a certificate with its own unencrypted key');
    return { ca: ca && (await pem('ca', ca)), ...identity };
  }
}
