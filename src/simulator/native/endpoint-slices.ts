import { sameJson } from '../../core/objects/json.js';
import {
  ENDPOINT_SLICES,
  PODS,
  SERVICE_NAME,
  SERVICES,
  type Endpoint,
  type EndpointSlice,
  type Pod,
  type Service,
} from '../../core/objects/kinds.js';
import { sameKind, type Labels } from '../../core/objects/object.js';
import { isReady } from '../../core/objects/pods.js';
import { selects } from '../../core/objects/selector.js';
import type { Change, Store } from '../store.js';
import { childMetadata } from './owned.js';
import { hasFinished } from './pods.js';

/** The real controller's default. */
const MAX_ENDPOINTS_PER_SLICE = 100;

/** The endpoints of one slice by pod UID, and the array that was last made of them. */
interface Slice {
  byPod: Map<string | undefined, Endpoint>;
  endpoints?: Endpoint[];
}

interface Selection {
  selector: Labels;
  slices: Slice[];
}

/** Adds, changes or removes a pod's endpoint. A pod stays in its slice, so that one change rewrites only that slice. */
function place(slices: Slice[], pod: Pod, selected: boolean): void {
  const { name, uid } = pod.metadata;
  let slice = slices.find(({ byPod }) => byPod.has(uid));
  if (selected) {
    slice ??= slices.find(({ byPod }) => byPod.size < MAX_ENDPOINTS_PER_SLICE);
    if (!slice) slices.push((slice = { byPod: new Map() }));
    const conditions = { ready: isReady(pod), terminating: pod.metadata.deletionTimestamp !== undefined };
    slice.byPod.set(uid, { addresses: [], conditions, targetRef: { name, uid } });
  } else slice?.byPod.delete(uid);
  if (slice) slice.endpoints = undefined;
}

/** A Service's first slice has the Service's name. A slice that becomes empty stays. */
export class EndpointSliceController {
  readonly watches = [SERVICES, PODS, ENDPOINT_SLICES];
  /** By the UID of the Service. */
  private selections = new Map<string | undefined, Selection>();

  constructor(private readonly store: Store) {}

  sync(changes: Change[]): void {
    const changedPods = changes.filter(({ object }) => sameKind(object, PODS));
    const earlier = this.selections;
    this.selections = new Map();
    for (const service of this.store.listActive(SERVICES)) {
      const { selector } = service.spec;
      if (!selector) continue;
      const { uid, namespace } = service.metadata;
      const known = earlier.get(uid);
      const slices = known?.slices ?? [{ byPod: new Map() }];
      const update = (pod: Pod, gone: boolean): void => {
        const hasAddress = !gone && pod.spec.nodeName !== undefined && !hasFinished(pod);
        place(
          slices,
          pod,
          hasAddress && pod.metadata.namespace === namespace && selects(selector, pod.metadata.labels),
        );
      };
      for (const { object, gone } of changedPods) update(object as Pod, gone);
      if (!sameJson(known?.selector, selector)) for (const pod of this.store.list(PODS)) update(pod, false);
      this.selections.set(uid, { selector, slices });
      for (const [index, slice] of slices.entries()) this.write(service, index, slice);
    }
  }

  private write(service: Service, index: number, slice: Slice): void {
    const { name: serviceName, namespace } = service.metadata;
    const labels = { ...service.metadata.labels, [SERVICE_NAME]: serviceName };
    // No Service has a dot in its name, so this is never the name of another's first slice.
    const name = index === 0 ? serviceName : `${serviceName}.${index}`;
    const endpoints = (slice.endpoints ??= [...slice.byPod.values()]);
    const stored = this.store.get(ENDPOINT_SLICES, { namespace, name });
    if (!stored) {
      const { apiVersion, kind } = ENDPOINT_SLICES;
      const metadata = childMetadata(service, name, labels);
      this.store.create<EndpointSlice>({ apiVersion, kind, metadata, endpoints });
    } else if (sameJson([stored.endpoints, stored.metadata.labels], [endpoints, labels]))
      slice.endpoints = stored.endpoints ?? [];
    else this.store.replace({ ...stored, metadata: { ...stored.metadata, labels }, endpoints } as EndpointSlice);
  }
}
