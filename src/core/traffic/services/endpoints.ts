import { wait, type Wait } from '../../effects/outcome.js';
import { HOLDS, type Evidence } from '../../grace/gated-step.js';
import type { EndpointSlice, Pod, Service } from '../../objects/kinds.js';
import { resourceId } from '../../objects/names.js';
import type { Labels } from '../../objects/object.js';
import { isReady } from '../../objects/pods.js';
import { selects } from '../../objects/selector.js';
import type { RoutingObjects } from '../provider.js';

export interface ServiceState {
  service: Service | undefined;
  slices: EndpointSlice[];
}

export interface WorkloadPods {
  pods: Pod[];
  /** The label that names a pod's revision. */
  hashLabel: string;
  /** Those of its pod template. */
  labels: Labels | undefined;
}

/** By UID, since a StatefulSet's pods keep their names from one revision to the next. */
function listedPods(slices: EndpointSlice[]): Set<string | undefined> {
  const endpoints = slices.flatMap((slice) => slice.endpoints ?? []);
  const ready = endpoints.filter(({ conditions }) => conditions?.ready !== false && !conditions?.terminating);
  return new Set(ready.map(({ targetRef }) => targetRef?.uid));
}

/**
 * Whether the EndpointSlices reflect the Service's selector: they list none of the workload's pods that it leaves out,
 * and some of each revision that it takes in. Asking for all would never hold while pods come and go.
 */
export function selectorEvidence({ service, slices }: ServiceState, { pods, hashLabel }: WorkloadPods): Evidence {
  const selector = service?.spec.selector;
  if (!selector) return HOLDS;
  const listed = listedPods(slices);
  const isListed = (pod: Pod): boolean => listed.has(pod.metadata.uid);
  const selected = pods.filter((pod) => isReady(pod) && selects(selector, pod.metadata.labels));
  const shown = new Set(selected.filter(isListed).map((pod) => pod.metadata.labels?.[hashLabel]));
  const missing = selected.some((pod) => !shown.has(pod.metadata.labels?.[hashLabel]));
  const stray = pods.some((pod) => isListed(pod) && !selects(selector, pod.metadata.labels));
  const resource = resourceId(service, service.metadata.name);
  return missing || stray
    ? wait('Endpoints', resource, `the EndpointSlices of ${resource} to follow its selector`)
    : HOLDS;
}

export function serviceState(objects: RoutingObjects, service: Service | undefined): ServiceState {
  return { service, slices: service ? objects.slicesOf(service) : [] };
}

/** The wait for `needed` of the pods that `selector` takes to be ready endpoints, unless they are. */
export function missingEndpoints(
  resource: string,
  { slices }: ServiceState,
  pods: Pod[],
  selector: Labels,
  needed: number,
): Wait | undefined {
  const listed = listedPods(slices);
  // The pods are asked too, because `publishNotReadyAddresses` lists every pod as ready.
  const ready = pods.filter(
    (pod) => selects(selector, pod.metadata.labels) && isReady(pod) && listed.has(pod.metadata.uid),
  ).length;
  return ready >= needed
    ? undefined
    : wait('Endpoints', resource, `ready endpoints of ${resource}: ${ready} of ${needed}`, { progress: ready });
}
