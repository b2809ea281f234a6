import { DateTime } from 'luxon';
import { hasCode } from '../../core/objects/api-error.js';
import { NAMESPACES } from '../../core/objects/kinds.js';
import type { KubeObject, ResourceType } from '../../core/objects/object.js';
import type { KubeClient } from '../../kube/client.js';
import { createAuthority, expiryOf, type KeyPair } from './certificates.js';

interface Secret extends KubeObject {
  type: string;
  data?: Record<string, string>;
}

export const SECRETS: ResourceType<Secret> = { apiVersion: 'v1', kind: 'Secret', plural: 'secrets' };
export const AUTHORITY_SECRET = 'sluice-webhook-ca';

const LIFETIME = { days: 365 };
const RENEW_BEFORE = { days: 120 };
/** How long the CA before a rotation stays trusted, for replicas that still serve a certificate from it. */
const OVERLAP = { hours: 1 };
const PREVIOUS = 'previous.crt';
const PREVIOUS_UNTIL = 'sluice.dev/trust-previous-until';

/** The certificate authority that all replicas share. */
export interface Authority extends KeyPair {
  /** What was trusted before the last rotation, in PEM, or nothing once the overlap is over. */
  previous: string;
}

function decode({ data = {}, metadata }: Secret): Authority {
  const [cert, key, previous = ''] = ['tls.crt', 'tls.key', PREVIOUS].map((name) =>
    Buffer.from(data[name] ?? '', 'base64').toString(),
  );
  const secret = `Secret ${metadata.namespace ?? ''}/${metadata.name}`;
  if (!cert || !key) throw new Error(`${secret} lacks tls.crt or tls.key; delete it to have a new one made`);
  const overlapping = DateTime.fromISO(metadata.annotations?.[PREVIOUS_UNTIL] ?? '') > DateTime.now();
  return { cert, key, previous: overlapping ? previous : '' };
}

async function newSecret(namespace: string, previous: string, resourceVersion?: string): Promise<Secret> {
  const { cert, key } = await createAuthority(LIFETIME);
  const encode = (text: string): string => Buffer.from(text).toString('base64');
  const annotations = { [PREVIOUS_UNTIL]: DateTime.utc().plus(OVERLAP).toISO() };
  return {
    apiVersion: SECRETS.apiVersion,
    kind: SECRETS.kind,
    metadata: { namespace, name: AUTHORITY_SECRET, resourceVersion, annotations },
    type: 'kubernetes.io/tls',
    data: { 'tls.crt': encode(cert), 'tls.key': encode(key), [PREVIOUS]: encode(previous) },
  };
}

async function createWithNamespace(client: KubeClient, secret: Secret, namespace: string): Promise<Secret> {
  try {
    return await client.create(SECRETS, secret);
  } catch (error) {
    if (!hasCode(error, 404)) throw error;
    await client.create(NAMESPACES, { apiVersion: 'v1', kind: NAMESPACES.kind, metadata: { name: namespace } });
    return client.create(SECRETS, secret);
  }
}

/**
 * The cluster's webhook CA, made or renewed if need be. Of replicas that do so at once, the first wins.
 * `trusted` is the bundle now published, which stays trusted for a while if its Secret has been deleted.
 */
export async function loadAuthority(client: KubeClient, namespace: string, trusted: string): Promise<Authority> {
  const name = { namespace, name: AUTHORITY_SECRET };
  const stored = await client.get(SECRETS, name);
  try {
    if (!stored) return decode(await createWithNamespace(client, await newSecret(namespace, trusted), namespace));
    const authority = decode(stored);
    if (expiryOf(authority.cert).minus(RENEW_BEFORE) > DateTime.now()) return authority;
    const body = await newSecret(namespace, authority.cert, stored.metadata.resourceVersion);
    return decode(await client.patch(SECRETS, name, { type: 'merge', body }));
  } catch (error) {
    if (!hasCode(error, 409)) throw error;
    return loadAuthority(client, namespace, trusted);
  }
}
