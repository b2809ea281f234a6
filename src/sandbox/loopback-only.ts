import { isIPv4 } from 'node:net';
import type { EndpointSlice, Service } from '../core/objects/kinds.js';
import { loopbackOf, type PodNetwork } from './pod-network.js';

/** Rewrites an EndpointSlice or a Service so that the proxy can send traffic only to loopback addresses. */
export function restrictToLoopback(resource: string, object: object, network: PodNetwork): object {
  if (resource === 'endpointslices') return restrictSlice(object, network);
  if (resource === 'services') return restrictService(object);
  return object;
}

function restrictSlice(slice: Partial<EndpointSlice>, network: PodNetwork): object {
  const endpoints = (slice.endpoints ?? [])
    .filter(({ addresses }) => addresses.every((address) => network.owns(address)))
    .map((endpoint) => ({ ...endpoint, addresses: endpoint.addresses.map(loopbackOf) }));
  return { ...slice, endpoints };
}

/** Keeps only known fields: an ExternalName Service becomes a headless one with no target. */
function restrictService(service: Partial<Service>): object {
  const { ports, clusterIP = '' } = service.spec ?? {};
  const isLoopback = isIPv4(clusterIP) && clusterIP.startsWith('127.');
  return { ...service, spec: { type: 'ClusterIP', clusterIP: isLoopback ? clusterIP : 'None', ports }, status: {} };
}
