import * as z from 'zod';
import { CRDS, ROLLOUT_CRD, type Conversion, type Crd } from '../../core/api/crd.js';
import { convert } from '../../core/api/v1alpha1/convert.js';
import { byName } from '../../core/objects/object.js';
import { edit } from '../../core/objects/write.js';
import { handedBack, otherOwners } from '../../core/undo/field-owners.js';
import type { KubeClient } from '../../kube/client.js';
import { objectSchema } from './review.js';
import { SyncLoop } from './sync-loop.js';
import { isActive, OUR_CONFIGURATIONS, VALIDATING, type WebhookConfiguration } from './webhooks.js';

export const CONVERSION_PATH = '/convert';

const reviewSchema = z.object({
  request: z.object({ uid: z.string(), desiredAPIVersion: z.string(), objects: z.array(objectSchema) }),
});

/** Undefined if the body is no ConversionReview. */
export function answerConversion(body: unknown): object | undefined {
  const { request } = reviewSchema.safeParse(body).data ?? {};
  if (!request) return undefined;
  const convertedObjects = request.objects.map((object) => convert(object, request.desiredAPIVersion));
  const response = { uid: request.uid, result: { status: 'Success' }, convertedObjects };
  return { apiVersion: 'apiextensions.k8s.io/v1', kind: 'ConversionReview', response };
}

async function patchCrd(client: KubeClient, crd: Crd, mutate: (draft: Crd) => void): Promise<Crd> {
  const write = edit(CRDS, crd, mutate);
  return write?.verb === 'patch' ? client.patch(CRDS, crd.metadata, write.patch) : crd;
}

/** Uses the first active install by name. Every install picks the same one, so they do not fight over the CRD. */
function conversionFrom(configurations: WebhookConfiguration[]): Conversion | undefined {
  const { url, service, caBundle } = byName(configurations).find(isActive)?.webhooks?.[0]?.clientConfig ?? {};
  if (!caBundle) return undefined;
  const clientConfig = {
    caBundle,
    url: url?.replace(/\/[^/]*$/, CONVERSION_PATH),
    service: service && { ...service, path: CONVERSION_PATH },
  };
  return { strategy: 'Webhook', webhook: { conversionReviewVersions: ['v1'], clientConfig } };
}

/**
 * Sets the conversion, and serves v1alpha1 only while there is one. That makes us the manager of all of `versions`,
 * so the field is given back to whoever installed the CRD. Otherwise their next apply would conflict.
 */
async function configure(client: KubeClient, crd: Crd, conversion: Conversion | undefined): Promise<void> {
  const path = ['spec', 'versions'];
  const changed = await patchCrd(client, crd, ({ spec }) => {
    spec.conversion = conversion ?? { strategy: 'None' };
    for (const version of spec.versions) version.served = version.storage || conversion !== undefined;
  });
  const claims = otherOwners(crd, path);
  if (claims.length > 0 && otherOwners(changed, path).length === 0)
    await patchCrd(client, changed, ({ metadata }) => (metadata.managedFields = handedBack(changed, claims)));
}

/** Keeps the CRD's conversion at our validating webhook's address and CA. Resolves when that is first done. */
export function serveConversion(
  client: KubeClient,
  signal: AbortSignal,
  onError: (error: unknown) => void,
): Promise<void> {
  return new Promise((resolve) => {
    const sync = async (): Promise<undefined> => {
      const [crd] = crds.list();
      const conversion = conversionFrom(configurations.list());
      if (!crd || !conversion) return;
      if (crd.spec.versions.length > 1) await configure(client, crd, conversion);
      resolve();
    };
    const loop = new SyncLoop(client, signal, sync, onError);
    const crds = loop.watch(CRDS, { fieldSelector: `metadata.name=${ROLLOUT_CRD.name}` });
    const configurations = loop.watch(VALIDATING, OUR_CONFIGURATIONS);
  });
}

/** For an uninstall. A CRD whose webhook is gone cannot be applied to, so another install takes over, or none does. */
export async function withdrawConversion(client: KubeClient): Promise<void> {
  const crd = await client.get(CRDS, ROLLOUT_CRD);
  if (crd) await configure(client, crd, conversionFrom((await client.list(VALIDATING, OUR_CONFIGURATIONS)).items));
}
