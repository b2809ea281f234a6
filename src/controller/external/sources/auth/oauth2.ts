import * as z from 'zod';
import { messageOf } from '../../../../core/objects/api-error.js';
import { parseJson } from '../../../../core/objects/json.js';
import {
  Connection,
  FORM,
  urlSchema,
  type Authorizer,
  type OutgoingRequest,
  type SourceRequest,
} from '../connection.js';
import { credentialSchema, readCredential, textOrCredentialSchema } from '../credential.js';
import { RateLimited } from '../rate-limit.js';

const DEFAULT_LIFETIME_SECONDS = 300;
/** The share of its lifetime for which a token is used. */
const USED_FOR = 0.8;

export const oauth2Schema = z
  .strictObject({
    tokenUrl: urlSchema,
    ca: credentialSchema.optional(),
    clientId: textOrCredentialSchema,
    clientSecret: credentialSchema.optional(),
    /** A signed token in place of a secret, as with Azure's workload identity. */
    clientAssertion: credentialSchema.optional(),
    secretInBody: z.boolean().default(false),
    scopes: z.array(z.string()).default([]),
    parameters: z.record(z.string(), z.string()).default({}),
  })
  .refine(
    (each) => !each.clientSecret !== !each.clientAssertion,
    'needs exactly one of clientSecret and clientAssertion',
  );

/** Azure gives the lifetime as a string. */
const tokenSchema = z.object({ access_token: z.string().regex(/^[!-~]+$/), expires_in: z.coerce.number().optional() });
/** The codes of RFC 6749. Any other text could be a credential. */
const refusalSchema = z.object({
  error: z.enum([
    'invalid_request',
    'invalid_client',
    'invalid_grant',
    'unauthorized_client',
    'unsupported_grant_type',
    'invalid_scope',
  ]),
});

interface Grant {
  /** What was asked, so that rotated credentials get a new token. */
  request: string;
  token: Promise<string>;
  renewAt: number;
}

/** The client credentials grant. Queries share one token, and one request for it. */
export class OAuth2Token implements Authorizer {
  #grant: Grant | undefined;

  constructor(private readonly settings: z.output<typeof oauth2Schema>) {}

  async headers(_request: OutgoingRequest, signal: AbortSignal): Promise<Record<string, string>> {
    const request = await this.#tokenRequest();
    if (this.#grant?.request !== JSON.stringify(request) || performance.now() >= this.#grant.renewAt) {
      const asked = performance.now();
      const token = this.#fetch(request, signal).then(
        ({ access_token: text, expires_in: seconds = DEFAULT_LIFETIME_SECONDS }) => {
          grant.renewAt = asked + USED_FOR * seconds * 1000;
          return text;
        },
        (error: unknown) => {
          grant.renewAt = 0;
          throw error instanceof RateLimited ? error : new Error(`oauth2.tokenUrl gave no token: ${messageOf(error)}`);
        },
      );
      const grant: Grant = { request: JSON.stringify(request), token, renewAt: Infinity };
      this.#grant = grant;
    }
    return { authorization: `Bearer ${await this.#grant.token}` };
  }

  onRefused(): void {
    this.#grant = undefined;
  }

  async #tokenRequest(): Promise<SourceRequest> {
    const { clientId, clientSecret, clientAssertion, secretInBody, scopes, parameters } = this.settings;
    const id = await readCredential('oauth2.clientId', clientId);
    const secret = clientSecret && (await readCredential('oauth2.clientSecret', clientSecret));
    const inHeader = secret && !secretInBody;
    const pair = `${encodeURIComponent(id)}:${encodeURIComponent(secret ?? '')}`;
    const form = new URLSearchParams({
      ...parameters,
      grant_type: 'client_credentials',
      ...(scopes.length > 0 && { scope: scopes.join(' ') }),
      ...(!inHeader && { client_id: id }),
      ...(secret && secretInBody && { client_secret: secret }),
      ...(clientAssertion && {
        client_assertion_type: 'urn:ietf:params:oauth:client-assertion-type:jwt-bearer',
        client_assertion: await readCredential('oauth2.clientAssertion', clientAssertion),
      }),
    });
    const headers = { ...FORM, accept: 'application/json', ...(inHeader && { authorization: `Basic ${btoa(pair)}` }) };
    return { headers, body: form.toString() };
  }

  async #fetch(request: SourceRequest, signal: AbortSignal): Promise<z.output<typeof tokenSchema>> {
    const { tokenUrl: url, ca } = this.settings;
    const { code, text } = await new Connection('oauth2.tokenUrl', { url, ca }).send(request, signal);
    const json = parseJson(text);
    const token = tokenSchema.safeParse(json).data;
    if (code === 200 && token) return token;
    const refusal = refusalSchema.safeParse(json).data;
    throw new Error(`it answered ${code}${refusal ? ` (${refusal.error})` : ''}`);
  }
}
