import { wait, type Wait } from '../../effects/outcome.js';
import { HOLDS, type Evidence } from '../../grace/gated-step.js';
import { SERVICES, type Endpoint, type EndpointSlice, type Pod, type Service } from '../../objects/kinds.js';
import { resourceId, type Labels } from '../../objects/object.js';
import { isReady } from '../../objects/pods.js';
import { selects } from '../../objects/selector.js';
import type { ServiceSplitInput } from './service-split.js';

const isInUse = ({ conditions }: Endpoint): boolean => conditions?.ready !== false && !conditions?.terminating;

/** What a Service's EndpointSlices say about the workload's pods. */
export class ServiceEndpoints {
  readonly resource: string;
  private readonly slices: EndpointSlice[];

  constructor(
    private readonly input: ServiceSplitInput,
    name: string,
    private readonly service: Service | undefined,
  ) {
    this.resource = resourceId(SERVICES, name);
    this.slices = service ? input.objects.slicesOf(service) : [];
  }

  /**
   * Whether they reflect the Service's selector: they list none of the workload's pods that it leaves out, and some of
   * each revision that it takes in. Asking for all would never hold while pods come and go.
   */
  followSelector(): Evidence {
    const { pods, hashLabel } = this.input.workload;
    const selector = this.service?.spec.selector;
    if (!selector) return HOLDS;
    const isSelected = (pod: Pod): boolean => isReady(pod) && selects(selector, pod.metadata.labels);
    // If the slices call a pod terminating that we see as ready, it is our cache that is behind.
    const seen = this.listed((each) => isInUse(each) || each.conditions?.terminating === true);
    const shown = new Set(seen.filter(isSelected).map((pod) => pod.metadata.labels?.[hashLabel]));
    const missing = pods.some((pod) => isSelected(pod) && !shown.has(pod.metadata.labels?.[hashLabel]));
    if (!missing && this.listed().every((pod) => selects(selector, pod.metadata.labels))) return HOLDS;
    return wait('Endpoints', this.resource, `the EndpointSlices of ${this.resource} to follow its selector`);
  }

  /** The wait for `needed` of the pods that `selector` takes to be ready endpoints, unless they are. */
  lacking(selector: Labels, needed: number): Wait | undefined {
    const { resource } = this;
    // The pods are asked too, because `publishNotReadyAddresses` lists every pod as ready.
    const ready = this.listed().filter((pod) => selects(selector, pod.metadata.labels) && isReady(pod)).length;
    if (ready >= needed) return undefined;
    return wait('Endpoints', resource, `ready endpoints of ${resource}: ${ready} of ${needed}`, { progress: ready });
  }

  /** By UID, since a StatefulSet's pods keep their names from one revision to the next. */
  private listed(counts = isInUse): Pod[] {
    const endpoints = this.slices.flatMap((slice) => slice.endpoints ?? []).filter(counts);
    const uids = new Set(endpoints.map(({ targetRef }) => targetRef?.uid));
    return this.input.workload.pods.filter((pod) => uids.has(pod.metadata.uid));
  }
}
