import { ENDPOINT_SLICES, PODS, SERVICE_NAME, SERVICES, type EndpointSlice } from '../../core/objects/kinds.js';
import { isReady } from '../../core/objects/pods.js';
import { selects } from '../../core/objects/selector.js';
import type { Store } from '../store.js';
import { childMetadata, managed } from './owned.js';

/** One slice for each Service, under the Service's name. */
export function syncEndpointSlices(store: Store): void {
  const pods = store.list(PODS);
  for (const service of managed(store, SERVICES)) {
    const { name, namespace, labels } = service.metadata;
    const { selector } = service.spec;
    if (!selector) continue;
    const endpoints = pods
      .filter(({ metadata }) => metadata.namespace === namespace && selects(selector, metadata.labels))
      .map((pod) => ({
        addresses: [],
        conditions: { ready: isReady(pod) },
        targetRef: { name: pod.metadata.name, uid: pod.metadata.uid },
      }));
    const slice = store.get(ENDPOINT_SLICES, service.metadata);
    const { apiVersion, kind } = ENDPOINT_SLICES;
    if (slice) store.replace({ ...slice, endpoints } as EndpointSlice);
    else
      store.create<EndpointSlice>({
        apiVersion,
        kind,
        metadata: childMetadata(service, name, { ...labels, [SERVICE_NAME]: name }),
        endpoints,
      });
  }
}
