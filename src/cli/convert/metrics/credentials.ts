import { isRecord, nonEmpty } from '../../../core/objects/json.js';
import type { Conversion } from '../conversion.js';
import type { Field } from '../field.js';
import { recordAt, type Json } from '../objects.js';
import { FILL_IN, secretKey, type ArgoMetric, type Credential } from './metric-source.js';

const SECRET_HEADER = /auth|token|key|secret|cookie|pass/i;
export const UNVERIFIED = 'Sluice always verifies a certificate, so give the source a ca';

/** A credential is never printed. */
function movedToSecret(conversion: Conversion, field: Field): Credential {
  field.take();
  conversion.warn(field, 'is not copied. Put it in a Secret, and name that in the values at the end');
  return secretKey(FILL_IN, FILL_IN);
}

function headerValue(conversion: Conversion, name: string, value: Field): Credential | string {
  return SECRET_HEADER.test(name) ? movedToSecret(conversion, value) : value.requiredText();
}

function argoHeaders({ conversion, provider, secretIn }: ArgoMetric): Json {
  const headers: [string, unknown][] = [];
  let bearerToken: Credential | undefined;
  for (const header of provider.get('headers').items()) {
    const [name, value] = [header.get('key').requiredText(), header.get('value')];
    const token = name.toLowerCase() === 'authorization' ? secretIn(value, 'Bearer ') : undefined;
    if (token) bearerToken = token;
    // A request sets its own.
    else if (name.toLowerCase() !== 'content-type')
      headers.push([name, secretIn(value) ?? headerValue(conversion, name, value)]);
  }
  return { bearerToken, headers: nonEmpty(headers) && Object.fromEntries(headers) };
}

/** The fields that Argo's `prometheus` and `web` share. */
export function argoAuthentication(metric: ArgoMetric): Json {
  const { conversion, provider, secretIn } = metric;
  const secret = (field: Field): Credential => secretIn(field) ?? movedToSecret(conversion, field);
  const [basic, oauth2, sigv4] = ['basicAuth', 'oauth2', 'sigv4'].map((key) => {
    const field = provider.get('authentication', key);
    return field.keys().length > 0 ? field : undefined;
  });
  const identity = 'Sluice signs as its own ServiceAccount, so give that the role';
  if (sigv4) conversion.leaveOut(sigv4, { profile: identity, roleArn: identity });
  conversion.leaveOut(provider, { insecure: UNVERIFIED });
  return {
    ...argoHeaders(metric),
    basicAuth: basic && {
      username: secretIn(basic.get('username')) ?? basic.get('username').requiredText(),
      password: secret(basic.get('password')),
    },
    oauth2: oauth2 && {
      tokenUrl: oauth2.get('tokenUrl').requiredText(),
      clientId: secretIn(oauth2.get('clientId')) ?? oauth2.get('clientId').requiredText(),
      clientSecret: secret(oauth2.get('clientSecret')),
      scopes: nonEmpty(oauth2.get('scopes').texts()),
    },
    sigv4: sigv4 && { region: sigv4.get('region').requiredText() },
  };
}

export function flaggerHeaders(conversion: Conversion, provider: Field): Json | undefined {
  const headers = provider
    .get('headers')
    .entries()
    .map(([name, values]): [string, unknown] => [
      name,
      SECRET_HEADER.test(name) ? movedToSecret(conversion, values) : values.texts().join(', '),
    ]);
  return nonEmpty(headers) && Object.fromEntries(headers);
}

export function basicAuthIn(secret: string): Json {
  return { username: secretKey(secret, 'username'), password: secretKey(secret, 'password') };
}

/** Flagger takes a token or a password, whichever the Secret has. */
export function flaggerAuthentication(conversion: Conversion, provider: Field): Json {
  const field = provider.get('secretRef', 'name');
  const name = field.text();
  if (!name) return {};
  const namespace = recordAt(provider.manifest.value, 'metadata').namespace;
  const secret = conversion.find(
    { apiVersion: 'v1', kind: 'Secret' },
    name,
    typeof namespace === 'string' ? namespace : undefined,
  );
  const hasToken = [secret?.value.data, secret?.value.stringData].some((data) => isRecord(data) && 'token' in data);
  if (!secret)
    conversion.warn(field, 'the Secret is in none of the files. If it holds a token, change basicAuth to bearerToken');
  return hasToken ? { bearerToken: secretKey(name, 'token') } : { basicAuth: basicAuthIn(name) };
}
