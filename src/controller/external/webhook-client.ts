import { isIP } from 'node:net';
import { stripVTControlCharacters } from 'node:util';
import { destinationOf, isAllowed, type Destination } from '../../core/api/destination.js';
import { HOOK_SECRET, type Receiver } from '../../core/api/hooks.js';
import { hasCode, messageOf } from '../../core/objects/api-error.js';
import { ENDPOINT_SLICES, PODS, SERVICE_NAME, SERVICES } from '../../core/objects/kinds.js';
import type { Labels } from '../../core/objects/object.js';
import { selectorQuery } from '../../core/objects/selector.js';
import { cutAt } from '../../core/objects/text.js';
import type { Cache } from '../../core/reconcile/ports.js';
import type { KubeClient } from '../../kube/client.js';
import { SECRETS } from '../admission/authority.js';
import { post } from './http-post.js';

const TIMEOUT_SECONDS = 10;
const MAX_EXCERPT_LENGTH = 256;

export interface WebhookRequest {
  /** The Rollout's. */
  namespace: string;
  receiver: Receiver & { timeoutSeconds?: number };
  fromPolicy?: boolean;
  body: object;
  idempotencyKey: string;
}

/** The API server did not give what the request needs. */
export class NotSent extends Error {}

function notSent(error: unknown): never {
  throw new NotSent(messageOf(error), { cause: error });
}

interface Resolved {
  address?: string;
  /** Whether only pods of the Rollout's namespace can answer. */
  ownPods?: boolean;
}

/** The start of a reply, as one line of text. */
function excerpt(body: Buffer): string {
  const text = stripVTControlCharacters(body.toString()).replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, ' ');
  return cutAt(MAX_EXCERPT_LENGTH, text.trim());
}

/** Posts JSON for a Rollout, to where that Rollout may reach and with the credentials that it may use. */
export class WebhookClient {
  constructor(
    private readonly client: Pick<KubeClient, 'get' | 'list'>,
    private readonly cache: Cache,
    private readonly allowedHosts: readonly string[],
  ) {}

  /** Rejects unless the answer is 2xx, with an error that holds nothing secret. */
  async deliver(
    { namespace, receiver, fromPolicy, body, idempotencyKey }: WebhookRequest,
    signal: AbortSignal,
  ): Promise<void> {
    const { secretName, timeoutSeconds = TIMEOUT_SECONDS } = receiver;
    const secret = secretName ? await this.#readSecret(namespace, secretName) : undefined;
    const url = receiver.url ?? secret?.url;
    if (url === undefined) throw new Error('it has no url, nor has its Secret');
    // A Secret is in the Rollout's namespace, so its URL is never the administrator's.
    const destination = destinationOf(url, namespace, fromPolicy && receiver.url ? 'any' : this.allowedHosts);
    if (destination.kind === 'refused') throw new Error(`its URL ${destination.cause}`);
    const headers = {
      'content-type': 'application/json',
      'idempotency-key': idempotencyKey,
      ...(secret?.token && { authorization: `Bearer ${secret.token}` }),
    };
    const { address, ownPods } = destination.kind === 'service' ? await this.#resolve(namespace, destination) : {};
    let said = '';
    // What others answer is not the author's to read, and a reply may repeat what came from the Secret.
    const onFailure = ownPods && !secret ? (start: Buffer): unknown => (said = excerpt(start)) : undefined;
    const request = { url: destination.url, address, headers, body: JSON.stringify(body), timeoutSeconds, onFailure };
    const code = await post(request, signal);
    if (code < 200 || code > 299) throw new Error(`it answered ${code}${said && `: ${said}`}`);
  }

  /** The Service's cluster IP. DNS is not asked, because an ExternalName or headless Service could point it anywhere. */
  async #resolve(namespace: string, { url, name, port }: Destination & { kind: 'service' }): Promise<Resolved> {
    const spec = this.cache.get(SERVICES, { namespace, name })?.spec;
    if (!spec) throw new Error(`Service/${name} does not exist`);
    if (!spec.clusterIP || !isIP(spec.clusterIP)) throw new Error(`Service/${name} has no cluster IP`);
    // With IPVS, any other port of a cluster IP is the node's own.
    if (!spec.ports?.some((each) => each.port === port)) throw new Error(`Service/${name} has no port ${port}`);
    const cause = await this.#foreignEndpoints(namespace, name, spec.selector).catch(notSent);
    if (cause && !isAllowed(url.hostname, port, this.allowedHosts))
      throw new Error(`Service/${name} ${cause}, and the URL's host is not in the controller's --allowed-hosts`);
    return { address: spec.clusterIP, ownPods: !cause };
  }

  /** Endpoints that are written by hand can be any address. The cache keeps no addresses, so these reads are live. */
  async #foreignEndpoints(namespace: string, name: string, selector: Labels = {}): Promise<string | undefined> {
    if (Object.keys(selector).length === 0) return 'has no selector';
    const slices = await this.client.list(ENDPOINT_SLICES, { namespace, labelSelector: `${SERVICE_NAME}=${name}` });
    const unclaimed = new Set(
      slices.items
        .flatMap(({ endpoints }) => endpoints ?? [])
        .filter(({ conditions }) => conditions?.ready !== false || conditions.serving !== false)
        .flatMap(({ addresses }) => addresses),
    );
    if (unclaimed.size === 0) return undefined;
    await this.client.list(
      PODS,
      { namespace, labelSelector: selectorQuery({ matchLabels: selector }) },
      ({ status }) => {
        for (const { ip } of status?.podIPs ?? [{ ip: status?.podIP ?? '' }]) unclaimed.delete(ip);
        return undefined;
      },
    );
    return unclaimed.size > 0 ? 'has an endpoint that is not one of its pods' : undefined;
  }

  async #readSecret(namespace: string, name: string): Promise<Record<'url' | 'token', string | undefined>> {
    const secret = await this.client.get(SECRETS, { namespace, name }).catch((error: unknown) => {
      return notSent(hasCode(error, 403) ? new Error(`the controller has no permission to get Secret/${name}`) : error);
    });
    // One message for both, so that a Rollout cannot be used to learn which Secrets exist.
    if (secret?.metadata.labels?.[HOOK_SECRET] !== 'true')
      throw new Error(`there is no Secret/${name} with the label ${HOOK_SECRET}=true`);
    const text = (key: string): string | undefined =>
      secret.data?.[key] && Buffer.from(secret.data[key], 'base64').toString().trim();
    return { url: text('url'), token: text('token') };
  }
}
