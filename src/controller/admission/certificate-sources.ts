import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { hasCode } from '../../core/objects/api-error.js';
import type { ObjectName, ResourceType } from '../../core/objects/object.js';
import type { KubeClient } from '../../kube/client.js';
import { AUTHORITY_SECRET, loadAuthority, SECRETS } from './authority.js';
import { issueServingCertificate, type KeyPair } from './certificates.js';
import { CONFIGURATION_TYPES, configurationOf, type Install, type WebhookConfiguration } from './webhooks.js';

/** Time for every API server to see a new bundle, before a certificate that depends on it is served. */
const PROPAGATION_MS = 5000;
const FILE_CHECK_MS = 2000;
const RENEWAL_CHECK_MS = 10 * 60_000;

export interface CertificateSource {
  /** The certificate to serve, if there is one yet, and when to check again. */
  current(): Promise<{ certificate: KeyPair | undefined; checkInMs: number }>;
  /** When one of these objects changes, the certificate is checked at once. */
  dependsOn: [ResourceType, ObjectName][];
}

/** A certificate in files. Something else, such as cert-manager, renews it and has the API server trust it. */
export function mountedCertificate(directory: string): CertificateSource {
  const read = (name: string): Promise<string> => readFile(join(directory, name), 'utf8');
  const current: CertificateSource['current'] = async () => {
    const certificate = { cert: await read('tls.crt'), key: await read('tls.key') };
    return { certificate, checkInMs: FILE_CHECK_MS };
  };
  return { current, dependsOn: [] };
}

interface StoredConfiguration {
  type: ResourceType<WebhookConfiguration>;
  object: WebhookConfiguration;
}

/** Keeps the shared CA in the webhook configurations, and signs this replica's own certificate with it. */
export class SelfManagedCertificate implements CertificateSource {
  readonly dependsOn: [ResourceType, ObjectName][];
  private readonly configuration: ObjectName;
  #issued: { by: string; certificate: KeyPair } | undefined;
  #published: { authority: string; at: number } | undefined;

  constructor(
    private readonly client: KubeClient,
    private readonly install: Install,
    private readonly host: string,
  ) {
    this.configuration = configurationOf(install);
    this.dependsOn = CONFIGURATION_TYPES.map((type) => [type, this.configuration]);
    this.dependsOn.push([SECRETS, { namespace: install.namespace, name: AUTHORITY_SECRET }]);
  }

  async current(): ReturnType<CertificateSource['current']> {
    // Read before the Secret, so that no replica can overwrite a bundle with one from an older Secret.
    const configurations = await Promise.all(CONFIGURATION_TYPES.map((type) => this.#read(type)));
    const trusted = Buffer.from(configurations[0]?.object.webhooks?.[0]?.clientConfig.caBundle ?? '', 'base64');
    const authority = await loadAuthority(this.client, this.install.namespace, trusted.toString());
    const bundle = Buffer.from(`${authority.cert}\n${authority.previous}`).toString('base64');
    try {
      for (const configuration of configurations) await this.#publish(configuration, bundle);
    } catch (error) {
      if (!hasCode(error, 409)) throw error;
      return this.current();
    }

    if (this.#published?.authority !== authority.cert)
      this.#published = { authority: authority.cert, at: performance.now() };
    const propagatingMs = authority.previous ? this.#published.at + PROPAGATION_MS - performance.now() : 0;
    if (propagatingMs > 0) return { certificate: this.#issued?.certificate, checkInMs: propagatingMs };
    if (this.#issued?.by !== authority.cert)
      this.#issued = { by: authority.cert, certificate: await issueServingCertificate(authority, this.host) };
    return { certificate: this.#issued.certificate, checkInMs: RENEWAL_CHECK_MS };
  }

  async #read(type: StoredConfiguration['type']): Promise<StoredConfiguration> {
    const object = await this.client.get(type, this.configuration);
    if (!object) throw new Error(`${type.kind} ${this.configuration.name} does not exist`);
    return { type, object };
  }

  async #publish({ type, object: { metadata, webhooks = [] } }: StoredConfiguration, bundle: string): Promise<void> {
    if (webhooks.every(({ clientConfig }) => clientConfig.caBundle === bundle)) return;
    // Only the bundle becomes ours, so that applying the chart again neither conflicts with it nor removes it.
    const body = [
      { op: 'replace', path: '/metadata/resourceVersion', value: metadata.resourceVersion },
      ...webhooks.map((_, index) => ({ op: 'add', path: `/webhooks/${index}/clientConfig/caBundle`, value: bundle })),
    ];
    await this.client.patch(type, this.configuration, { type: 'json', body });
  }
}
