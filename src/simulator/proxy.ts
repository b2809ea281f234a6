import { ENDPOINT_SLICES, PODS, SERVICES, type Endpoint, type EndpointSlice, type Pod } from '../core/objects/kinds.js';
import { selects } from '../core/objects/selector.js';
import { hasFinished } from './native/pods.js';
import type { ProxyRule, Target } from './proxy-rule.js';
import { proxyRules } from './routes.js';
import { serviceKey, serviceKeys } from './service-keys.js';
import type { Store } from './store.js';
import { TargetGroups } from './target-groups.js';
import { LaggingView, type Lags } from './view.js';

/** The endpoints of a target: those in `slices` that `serves` accepts. There is at least one. */
interface Backend {
  slices: EndpointSlice[];
  serves: (endpoint: Endpoint) => boolean;
}

/** A fraction of one rule's requests, and where they go or why they cannot. */
interface Share {
  rule: ProxyRule;
  service: string;
  fraction: number;
  backend: Backend | string;
  /** Whether they are copies, whose answers are dropped. */
  copied?: true;
}

/** A proxy that applies changes late. A pod answers from when it is ready until it finishes or is gone. */
export class LaggingProxy {
  readonly view: LaggingView;
  protected readonly targetGroups: TargetGroups;

  constructor(
    private readonly store: Store,
    lags: Lags,
  ) {
    this.view = new LaggingView(store, lags);
    this.targetGroups = new TargetGroups(store, this.view);
  }

  /** When it next changes by itself. */
  get due(): number {
    return Math.min(this.view.due, this.targetGroups.due);
  }

  advance(): void {
    this.targetGroups.advance(this.view.advance(this.store.clock.elapsed).length > 0);
  }

  /** The requests that fail, found with no look at every pod: only an outdated slice can list one that has stopped. */
  losses(): { service: string; cause: string }[] {
    return this.shares().flatMap(({ service, backend }) => {
      if (typeof backend === 'string') return { service, cause: backend };
      return backend.slices
        .filter((slice) => this.store.withUid(slice.metadata.uid) !== slice)
        .flatMap(({ endpoints }) => endpoints?.filter(backend.serves) ?? [])
        .filter(({ targetRef }) => !this.runningPod(targetRef?.uid))
        .map(({ targetRef }) => ({ service, cause: `Pod/${targetRef?.name ?? ''} has stopped` }));
    });
  }

  protected runningPod(uid: string | undefined): Pod | undefined {
    const pod = this.store.withUid(uid) as Pod | undefined;
    return pod && !hasFinished(pod) ? pod : undefined;
  }

  protected shares(): Share[] {
    const shares: Share[] = [];
    for (const rule of proxyRules(this.view)) {
      const { route, required = [], targets, mirrors = [] } = rule;
      const { namespace } = route.metadata;
      const requirements = required.map((service) => this.backend(namespace, { service }));
      const failure = requirements.find((found) => typeof found === 'string');
      const total = targets.reduce((sum, { weight }) => sum + weight, 0);
      for (const target of targets.filter(({ weight }) => weight > 0)) {
        const own = failure ?? this.backend(namespace, target);
        const backend =
          typeof own === 'string' && target.optional ? this.backend(namespace, targets[0] ?? target) : own;
        shares.push({ rule, service: target.service, fraction: target.weight / total, backend });
      }
      for (const mirror of mirrors) {
        const backend = this.backend(namespace, mirror);
        shares.push({ rule, service: mirror.service, fraction: mirror.weight / 100, backend, copied: true });
      }
    }
    return shares;
  }

  /** A target's endpoints, or why there is none. */
  private backend(namespace = '', { service: name, subset, registers }: Omit<Target, 'weight'>): Backend | string {
    const { view } = this;
    if (!view.get(SERVICES, { namespace, name })) return `Service/${name} does not exist`;
    if (subset && !subset.labels) return `the subset ${subset.name} does not exist`;
    const slices = view.find(ENDPOINT_SLICES, serviceKeys, serviceKey({ namespace, name }));
    const serves = ({ conditions, targetRef }: Endpoint): boolean =>
      conditions?.ready === true &&
      (!registers || this.targetGroups.isHealthy({ namespace, name }, targetRef?.uid)) &&
      (!subset?.labels ||
        selects(subset.labels, view.get(PODS, { namespace, name: targetRef?.name ?? '' })?.metadata.labels));
    const served = slices.some(({ endpoints }) => endpoints?.some(serves));
    return served ? { slices, serves } : `Service/${name} has no ${registers ? 'healthy target' : 'ready endpoint'}`;
  }
}
