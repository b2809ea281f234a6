import { ENDPOINT_SLICES, PODS, SERVICES, type Pod } from '../core/objects/kinds.js';
import type { KubeObject } from '../core/objects/object.js';
import { selects } from '../core/objects/selector.js';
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

type Answer = Pick<Delivery, 'pod' | 'cause'>;

/** A proxy that applies changes late. A pod answers for as long as it exists and has once been ready. */
export class LaggingProxy {
  readonly view: LaggingView;

  constructor(
    private readonly store: Store,
    lags: Lags,
  ) {
    this.view = new LaggingView(store, lags);
  }

  /** Where requests go at this instant. */
  deliveries(): Delivery[] {
    return proxyRules(this.view).flatMap((rule) => {
      const { route, vital = [], targets } = rule;
      const { namespace } = route.metadata;
      const broken = vital
        .map((service) => this.endpoints(namespace, { service }))
        .find((found) => typeof found === 'string');
      const total = targets.reduce((sum, { weight }) => sum + weight, 0);
      return targets
        .filter(({ weight }) => weight > 0)
        .flatMap((target) => {
          const own = broken ?? this.endpoints(namespace, target);
          const found =
            typeof own === 'string' && target.optional ? this.endpoints(namespace, targets[0] ?? target) : own;
          const answers = typeof found === 'string' ? [{ cause: found }] : found;
          const fraction = target.weight / total / answers.length;
          return answers.map((answer) => ({ route, rule, service: target.service, fraction, ...answer }));
        });
    });
  }

  /** What each endpoint answers, or why there is none. */
  private endpoints(
    namespace: string | undefined,
    { service: name, subset }: Pick<Target, 'service' | 'subset'>,
  ): Answer[] | string {
    if (!this.view.get(SERVICES, { namespace, name })) return `Service/${name} does not exist`;
    if (subset && !subset.labels) return `the subset ${subset.name} does not exist`;
    const ready = (this.view.get(ENDPOINT_SLICES, { namespace, name })?.endpoints ?? []).filter(
      ({ conditions, targetRef }) =>
        conditions?.ready &&
        (!subset?.labels ||
          selects(subset.labels, this.view.get(PODS, { namespace, name: targetRef?.name ?? '' })?.metadata.labels)),
    );
    if (ready.length === 0) return `Service/${name} has no ready endpoint`;
    return ready.map(({ targetRef: { name: podName = '', uid } = {} }) => {
      const pod = this.store.get(PODS, { namespace, name: podName });
      return pod?.metadata.uid === uid ? { pod } : { cause: `Pod/${podName} has stopped` };
    });
  }
}
