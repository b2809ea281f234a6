import { sameKind, type KubeObject } from '../core/objects/object.js';
import type { KubeClient } from '../kube/client.js';
import { until } from './until.js';

export const CRD_KIND = { apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition' };

export interface ApplyOptions {
  /** The namespace of the objects that need one and name none. */
  namespace?: string;
  fieldManager?: string;
  force?: boolean;
}

interface Crd extends KubeObject {
  spec: { group: string; names: { kind: string }; versions: { name: string; served: boolean }[] };
}

/** Applies the objects on the server, in order. A CRD's kind can be used by the objects after it. */
export async function applyObjects(client: KubeClient, objects: KubeObject[], options?: ApplyOptions): Promise<void> {
  const { namespace: defaultNamespace = 'default', fieldManager, force } = options ?? {};
  for (const object of objects) {
    const type = await client.discover(object.apiVersion, object.kind);
    if (!type) throw new Error(`the sandbox serves no ${object.kind} in ${object.apiVersion}`);
    const namespace = type.namespaced ? (object.metadata.namespace ?? defaultNamespace) : undefined;
    const body = { ...object, metadata: { ...object.metadata, namespace } };
    await client.patch(type, body.metadata, { type: 'apply', body, fieldManager, force });
    if (sameKind(object, CRD_KIND)) await untilServed(client, object as Crd);
  }
}

async function untilServed(client: KubeClient, { spec }: Crd): Promise<void> {
  for (const { name } of spec.versions.filter((version) => version.served)) {
    await until(`${spec.names.kind} to be served`, () => client.discover(`${spec.group}/${name}`, spec.names.kind));
  }
}
