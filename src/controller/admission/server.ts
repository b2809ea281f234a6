import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer, type Server } from 'node:https';
import { parseJson } from '../../core/objects/json.js';
import type { KeyPair } from './certificates.js';
import { answerConversion, CONVERSION_PATH } from './conversion.js';
import { reviewSchema, type AdmissionResponse, type Handler } from './review.js';

/** A review holds an object twice, and the API server accepts objects of up to 3 MiB. */
const MAX_BODY_BYTES = 7 * 1024 * 1024;

async function readBody(request: IncomingMessage): Promise<string | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size <= MAX_BODY_BYTES) chunks.push(chunk);
  }
  return size > MAX_BODY_BYTES ? undefined : Buffer.concat(chunks).toString();
}

export interface Review {
  webhook: string;
  result: 'allowed' | 'patched' | 'denied' | 'error';
  seconds: number;
}

function resultOf({ allowed, patch }: AdmissionResponse): Review['result'] {
  if (!allowed) return 'denied';
  return patch ? 'patched' : 'allowed';
}

export class WebhookServer {
  readonly https: Server;
  #draining = false;
  readonly #unanswered = new Set<ServerResponse>();

  constructor(
    private readonly handlers: Map<string, Handler>,
    private readonly observers: { onReview: (review: Review) => void; onError: (error: unknown) => void },
  ) {
    // Longer than the API server keeps an idle connection, so that it never sends on one that we are closing.
    this.https = createServer({ keepAliveTimeout: 120_000 }, (request, response) => {
      this.#unanswered.add(response.on('close', () => this.#unanswered.delete(response)));
      void this.#respond(request, response);
    });
  }

  /** Throws if the key is not the certificate's. Open connections are not disturbed. */
  useCertificate(certificate: KeyPair): void {
    this.https.setSecureContext(certificate);
  }

  /** Goes on answering, but closes each connection afterwards, so that callers move to a replica that is staying. */
  drain(): void {
    this.#draining = true;
  }

  /** Resolves when the reviews under way are answered. */
  async close(): Promise<void> {
    this.drain();
    if (!this.https.listening) return;
    const closed = once(this.https.close(), 'close');
    for (const response of this.#unanswered) await once(response, 'close');
    // The API server dials spare connections and keeps them for 90 s. Node does not count an unused one as idle.
    this.https.closeAllConnections();
    await closed;
  }

  async #respond(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [code, body] = await this.#answer(request).catch((error: unknown): [number, object] => {
      this.observers.onError(error);
      return [500, { message: "the review failed; see the controller's log" }];
    });
    const headers = { 'content-type': 'application/json', ...(this.#draining && { connection: 'close' }) };
    response.writeHead(code, headers).end(JSON.stringify(body));
  }

  async #answer(request: IncomingMessage): Promise<[number, object]> {
    const began = performance.now();
    const path = request.url?.split('?')[0] ?? '';
    const webhook = path.slice(path.lastIndexOf('/') + 1);
    const handler = this.handlers.get(`/${webhook}`);
    const isServed = handler !== undefined || `/${webhook}` === CONVERSION_PATH;
    if (!isServed || request.method !== 'POST') return [404, { message: 'no such webhook' }];
    const body = await readBody(request);
    if (body === undefined) return [413, { message: `the body is larger than ${MAX_BODY_BYTES} bytes` }];
    if (!handler) {
      const answer = answerConversion(parseJson(body));
      return answer ? [200, answer] : [400, { message: 'the body is not a review' }];
    }
    const review = reviewSchema.safeParse(parseJson(body)).data;
    if (!review) return [400, { message: 'the body is not an AdmissionReview' }];
    let result: Review['result'] = 'error';
    try {
      const response = { uid: review.request.uid, ...(await handler(review.request)) };
      result = resultOf(response);
      return [200, { apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', response }];
    } finally {
      this.observers.onReview({ webhook, result, seconds: (performance.now() - began) / 1000 });
    }
  }
}
