import { ENDPOINT_SLICES, PODS, SERVICE_NAME, SERVICES, type EndpointSlice, type Pod } from '../core/objects/kinds.js';
import type { KubeObject } from '../core/objects/object.js';
import { selects } from '../core/objects/selector.js';
import type { Endpoint } from './native/endpoint-slices.js';
import { proxyRules, type ProxyRule, type Target } from './routes.js';
import type { Store } from './store.js';
import { LaggingView, type Lags } from './view.js';

/** A fraction of one rule's requests, and the pod that answers them. With no pod they are lost, for `cause`. */
export interface Delivery {
  route: KubeObject;
  rule: ProxyRule;
  service: string;
  fraction: number;
  pod?: Pod;
  cause?: string;
}

/** The endpoints of a target: those in `slices` that `serves` accepts. There is at least one. */
interface Backend {
  slices: EndpointSlice[];
  serves: (endpoint: Endpoint) => boolean;
}

/** A fraction of one rule's requests, and where they go or why they cannot. */
type Share = Omit<Delivery, 'pod' | 'cause'> & { backend: Backend | string };

const BACKEND_TYPES = [SERVICES, ENDPOINT_SLICES, PODS];

function serviceKeys({ metadata: { namespace = '', labels } }: KubeObject): string[] {
  return [`${namespace}/${labels?.[SERVICE_NAME] ?? ''}`];
}

/** A proxy that applies changes late. A pod answers for as long as it exists and has once been ready. */
export class LaggingProxy {
  readonly view: LaggingView;
  private last: { rules: readonly ProxyRule[]; revision: number; deliveries: readonly Delivery[] } | undefined;

  constructor(
    private readonly store: Store,
    lags: Lags,
  ) {
    this.view = new LaggingView(store, lags);
  }

  /** Where requests go at this instant. It is the same array for as long as nothing that it depends on changes. */
  deliveries(): readonly Delivery[] {
    const rules = proxyRules(this.view);
    const revision = this.view.revisionOf(BACKEND_TYPES) + this.store.revisionOf([PODS]);
    if (this.last?.rules === rules && this.last.revision === revision) return this.last.deliveries;
    const deliveries: Delivery[] = [];
    for (const { route, rule, service, fraction, backend } of this.shares()) {
      const answers = typeof backend === 'string' ? [{ cause: backend }] : this.answers(backend);
      for (const answer of answers)
        deliveries.push({ route, rule, service, fraction: fraction / answers.length, ...answer });
    }
    this.last = { rules, revision, deliveries };
    return deliveries;
  }

  /** The deliveries that fail, found with no look at every pod: only an outdated slice can list one that has stopped. */
  losses(): { service: string; cause: string }[] {
    return this.shares().flatMap(({ service, backend }) => {
      if (typeof backend === 'string') return { service, cause: backend };
      const slices = backend.slices.filter((slice) => this.store.withUid(slice.metadata.uid) !== slice);
      return this.answers({ ...backend, slices }).flatMap(({ cause }) => (cause ? { service, cause } : []));
    });
  }

  private shares(): Share[] {
    const shares: Share[] = [];
    for (const rule of proxyRules(this.view)) {
      const { route, required = [], targets } = rule;
      const { namespace } = route.metadata;
      const failure = required
        .map((service) => this.backend(namespace, { service }))
        .find((found) => typeof found === 'string');
      const total = targets.reduce((sum, { weight }) => sum + weight, 0);
      for (const target of targets.filter(({ weight }) => weight > 0)) {
        const own = failure ?? this.backend(namespace, target);
        const backend =
          typeof own === 'string' && target.optional ? this.backend(namespace, targets[0] ?? target) : own;
        shares.push({ route, rule, service: target.service, fraction: target.weight / total, backend });
      }
    }
    return shares;
  }

  /** A target's endpoints, or why there is none. */
  private backend(namespace = '', { service: name, subset }: Pick<Target, 'service' | 'subset'>): Backend | string {
    const { view } = this;
    if (!view.get(SERVICES, { namespace, name })) return `Service/${name} does not exist`;
    if (subset && !subset.labels) return `the subset ${subset.name} does not exist`;
    const slices = view.find(ENDPOINT_SLICES, serviceKeys, `${namespace}/${name}`);
    const serves = ({ conditions, targetRef }: Endpoint): boolean =>
      conditions?.ready === true &&
      (!subset?.labels ||
        selects(subset.labels, view.get(PODS, { namespace, name: targetRef?.name ?? '' })?.metadata.labels));
    return slices.some(({ endpoints }) => endpoints?.some(serves))
      ? { slices, serves }
      : `Service/${name} has no ready endpoint`;
  }

  private answers({ slices, serves }: Backend): Pick<Delivery, 'pod' | 'cause'>[] {
    const answers = [];
    for (const { endpoints } of slices) {
      for (const { targetRef } of endpoints?.filter(serves) ?? []) {
        const pod = this.store.withUid(targetRef?.uid) as Pod | undefined;
        answers.push(pod ? { pod } : { cause: `Pod/${targetRef?.name ?? ''} has stopped` });
      }
    }
    return answers;
  }
}
