import { EVICTION_REQUESTED, PATCHED } from '../../api/keys.js';
import { wait, type Wait } from '../../effects/outcome.js';
import { HOLDS, type Evidence } from '../../grace/gated-step.js';
import { SERVICES, type Endpoint, type EndpointSlice, type Pod, type Service } from '../../objects/kinds.js';
import { resourceId, type Labels } from '../../objects/object.js';
import { isReady } from '../../objects/pods.js';
import { selects } from '../../objects/selector.js';
import type { ServiceSplitInput } from './service-split.js';

const isInUse = (conditions: Endpoint['conditions']): boolean =>
  conditions?.ready !== false && !conditions?.terminating;

/** What a Service's EndpointSlices say about the workload's pods. */
export class ServiceEndpoints {
  readonly resource: string;
  private readonly slices: EndpointSlice[];
  private byPod: Map<string | undefined, Endpoint['conditions']> | undefined;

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
    const [selected, shown] = [new Set<string | undefined>(), new Set<string | undefined>()];
    let stale = false;
    for (const pod of pods) {
      const { labels, uid } = pod.metadata;
      if (!selects(selector, labels)) stale ||= this.lists(pod);
      else if (isReady(pod)) {
        selected.add(labels?.[hashLabel]);
        // If the slices call a pod terminating that we see as ready, it is our cache that is behind.
        if (this.lists(pod) || this.conditions.get(uid)?.terminating) shown.add(labels?.[hashLabel]);
      }
    }
    if (!stale && shown.size === selected.size) return HOLDS;
    return wait('Endpoints', this.resource, `the EndpointSlices of ${this.resource} to follow its selector`);
  }

  /** Their controller copies the Service's labels, so ours shows that it has seen the write that brought it. */
  get havePatchedLabel(): boolean {
    return this.slices.length > 0 && this.slices.every(({ metadata }) => metadata.labels?.[PATCHED] !== undefined);
  }

  /** The wait for `needed` of the pods that `selector` takes to be ready endpoints, unless they are. */
  lacking(selector: Labels, needed: number): Wait | undefined {
    const { resource } = this;
    // The pods are asked too, because `publishNotReadyAddresses` lists every pod as ready.
    const { pods, leaving } = this.input.workload;
    const listed = pods.filter((pod) => isReady(pod) && this.lists(pod) && selects(selector, pod.metadata.labels));
    const going = leaving.filter((pod) => listed.includes(pod));
    const ready = listed.length - going.length;
    if (ready >= needed) return undefined;
    const how = going[0]?.metadata.annotations?.[EVICTION_REQUESTED] ? 'evicted' : 'scaled away';
    const cause = going[0] ? ` (pod ${going[0].metadata.name} is being ${how})` : '';
    return wait('Endpoints', resource, `ready endpoints of ${resource}: ${ready} of ${needed}${cause}`, {
      progress: ready,
    });
  }

  private lists({ metadata: { uid } }: Pod): boolean {
    return this.conditions.has(uid) && isInUse(this.conditions.get(uid));
  }

  /** By UID, since a StatefulSet's pods keep their names from one revision to the next. */
  private get conditions(): Map<string | undefined, Endpoint['conditions']> {
    this.byPod ??= new Map(
      this.slices
        .flatMap((slice) => slice.endpoints ?? [])
        .map(({ targetRef, conditions }) => [targetRef?.uid, conditions]),
    );
    return this.byPod;
  }
}
