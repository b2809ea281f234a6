import type { Credentials } from 'aws4';
import * as z from 'zod';
import type { Authorizer, OutgoingRequest } from '../connection.js';
import { credentialSchema, readToken, textOrCredentialSchema } from '../credential.js';
import { credentialsFrom } from './library-call.js';

export const awsFields = {
  region: z.string().regex(/^[a-z][a-z0-9-]*$/, 'must be a region, such as eu-west-1'),
  accessKey: z
    .strictObject({ id: textOrCredentialSchema, secret: credentialSchema, sessionToken: credentialSchema.optional() })
    .optional(),
};

export const sigV4Schema = z.strictObject({
  ...awsFields,
  service: z
    .string()
    .regex(/^[\w-]+$/)
    .default('aps'),
});

/** Signs with the access key, or else with what Amazon's library finds, such as the pod's role. */
export class SigV4 implements Authorizer {
  #provider: (() => Promise<Credentials>) | undefined;

  constructor(private readonly settings: z.output<typeof sigV4Schema>) {}

  async headers({ url, headers, body }: OutgoingRequest): Promise<Record<string, string>> {
    const { region, service } = this.settings;
    const { default: aws4 } = await import('aws4');
    const method = body === undefined ? 'GET' : 'POST';
    const request = { host: url.host, path: url.pathname + url.search, method, headers, body, region, service };
    const signed = aws4.sign(request, await this.#credentials()).headers ?? {};
    const added = Object.entries(signed).filter(([name]) =>
      /^(Authorization|X-Amz-Date|X-Amz-Security-Token)$/.test(name),
    );
    return Object.fromEntries(added.map(([name, value]) => [name.toLowerCase(), String(value)]));
  }

  async #credentials(): Promise<Credentials> {
    const { region, accessKey: key } = this.settings;
    if (key) {
      return {
        accessKeyId: await readToken('accessKey.id', key.id),
        secretAccessKey: await readToken('accessKey.secret', key.secret),
        sessionToken: key.sessionToken && (await readToken('accessKey.sessionToken', key.sessionToken)),
      };
    }
    // In the image's bundle, a CommonJS package has only a default export.
    const { default: library } = await import('@aws-sdk/credential-provider-node');
    this.#provider ??= library.defaultProvider({ clientConfig: { region } });
    return credentialsFrom('AWS', this.#provider());
  }
}
