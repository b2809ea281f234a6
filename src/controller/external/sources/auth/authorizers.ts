import * as z from 'zod';
import { endpointFields, type Authorizer, type Endpoint } from '../connection.js';
import { credentialSchema, readCredential, readToken, textOrCredentialSchema, type Credential } from '../credential.js';
import { GoogleToken } from './google.js';
import { oauth2Schema, OAuth2Token } from './oauth2.js';
import { SigV4, sigV4Schema } from './sigv4.js';

export function tokenAuthorizer(field: string, scheme: string, token: Credential): Authorizer {
  return { headers: async () => ({ authorization: `${scheme} ${await readToken(field, token)}` }) };
}

function basicAuthorizer({ username, password }: Record<'username' | 'password', Credential>): Authorizer {
  return {
    async headers() {
      const pair = `${await readCredential('basicAuth.username', username)}:${await readCredential('basicAuth.password', password)}`;
      return { authorization: `Basic ${Buffer.from(pair).toString('base64')}` };
    },
  };
}

const AUTHORIZERS = {
  bearerToken: credentialSchema.transform((token) => tokenAuthorizer('bearerToken', 'Bearer', token)).optional(),
  basicAuth: z
    .strictObject({ username: textOrCredentialSchema, password: credentialSchema })
    .transform(basicAuthorizer)
    .optional(),
  oauth2: oauth2Schema.transform((settings) => new OAuth2Token(settings)).optional(),
  sigv4: sigV4Schema.transform((settings) => new SigV4(settings)).optional(),
  google: z
    .strictObject({})
    .transform(() => new GoogleToken())
    .optional(),
};

/** The fields of a server that may stand behind any proxy. */
export const serverFields = { ...endpointFields, ...AUTHORIZERS };

/** `token` is InfluxDB's. */
const NAMES = [...(Object.keys(AUTHORIZERS) as (keyof typeof AUTHORIZERS)[]), 'token' as const];

type Server = Partial<Endpoint> & Partial<Record<(typeof NAMES)[number], Authorizer>>;

export function authorizerOf(server: Server): Authorizer | undefined {
  return NAMES.map((name) => server[name]).find(Boolean);
}

/** Refuses credentials that would be ignored. */
export function checkServer(server: Server, context: z.RefinementCtx): void {
  const headers = Object.keys(server.headers ?? {}).filter((name) => name.toLowerCase() === 'authorization');
  const given = [...NAMES.filter((name) => server[name]), ...headers.map((name) => `headers.${name}`)];
  if (given.length > 1) context.addIssue(`may have only one of ${given.join(' and ')}`);
  if ((server.ca ?? server.clientCertificate) && server.url?.protocol === 'http:')
    context.addIssue({ code: 'custom', path: ['url'], message: 'must be https, for ca or clientCertificate' });
}
