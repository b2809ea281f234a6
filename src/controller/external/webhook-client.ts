import { isIP } from 'node:net';
import { destinationOf, isAllowed, type Destination } from '../../core/api/destination.js';
import { HOOK_SECRET, type Receiver } from '../../core/api/hooks.js';
import { hasCode } from '../../core/objects/api-error.js';
import { SERVICES } from '../../core/objects/kinds.js';
import type { Cache } from '../../core/reconcile/ports.js';
import type { KubeClient } from '../../kube/client.js';
import { SECRETS } from '../admission/authority.js';
import { post } from './http-post.js';

const TIMEOUT_SECONDS = 10;

export interface WebhookRequest {
  /** The Rollout's. */
  namespace: string;
  receiver: Receiver & { timeoutSeconds?: number };
  body: object;
  idempotencyKey: string;
}

/** Posts JSON for a Rollout, to where that Rollout may reach and with the credentials that it may use. */
export class WebhookClient {
  constructor(
    private readonly client: Pick<KubeClient, 'get'>,
    private readonly cache: Cache,
    private readonly allowedHosts: readonly string[],
  ) {}

  /** Rejects unless the answer is 2xx, with an error that holds nothing secret. */
  async deliver({ namespace, receiver, body, idempotencyKey }: WebhookRequest, signal: AbortSignal): Promise<void> {
    const { secretName, timeoutSeconds = TIMEOUT_SECONDS } = receiver;
    const secret = secretName ? await this.#readSecret(namespace, secretName) : undefined;
    const url = receiver.url ?? secret?.url;
    if (url === undefined) throw new Error('it has no url, nor has its Secret');
    const destination = destinationOf(url, namespace, this.allowedHosts);
    if (destination.kind === 'refused') throw new Error(`its URL ${destination.cause}`);
    const headers = {
      'content-type': 'application/json',
      'idempotency-key': idempotencyKey,
      ...(secret?.token && { authorization: `Bearer ${secret.token}` }),
    };
    const address = destination.kind === 'service' ? this.#addressOf(namespace, destination) : undefined;
    const request = { url: destination.url, address, headers, body: JSON.stringify(body), timeoutSeconds };
    const { code } = await post(request, signal);
    if (code < 200 || code > 299) throw new Error(`it answered ${code}`);
  }

  /** The Service's cluster IP. DNS is not asked, because an ExternalName or headless Service could point it anywhere. */
  #addressOf(namespace: string, { url, name, port }: Destination & { kind: 'service' }): string {
    const spec = this.cache.get(SERVICES, { namespace, name })?.spec;
    if (!spec) throw new Error(`Service/${name} does not exist`);
    if (!spec.clusterIP || !isIP(spec.clusterIP)) throw new Error(`Service/${name} has no cluster IP`);
    // With IPVS, any other port of a cluster IP is the node's own.
    if (!spec.ports?.some((each) => each.port === port)) throw new Error(`Service/${name} has no port ${port}`);
    // Without a selector, the endpoints are written by hand, and can be any address.
    if (Object.keys(spec.selector ?? {}).length === 0 && !isAllowed(url.hostname, port, this.allowedHosts))
      throw new Error(`Service/${name} has no selector, and the URL's host is not in the controller's --allowed-hosts`);
    return spec.clusterIP;
  }

  async #readSecret(namespace: string, name: string): Promise<Record<'url' | 'token', string | undefined>> {
    const secret = await this.client.get(SECRETS, { namespace, name }).catch((error: unknown) => {
      throw hasCode(error, 403) ? new Error(`the controller has no permission to get Secret/${name}`) : error;
    });
    // One message for both, so that a Rollout cannot be used to learn which Secrets exist.
    if (secret?.metadata.labels?.[HOOK_SECRET] !== 'true')
      throw new Error(`there is no Secret/${name} with the label ${HOOK_SECRET}=true`);
    const text = (key: string): string | undefined =>
      secret.data?.[key] && Buffer.from(secret.data[key], 'base64').toString().trim();
    return { url: text('url'), token: text('token') };
  }
}
