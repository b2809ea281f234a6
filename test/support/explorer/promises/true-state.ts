import { ENDPOINT_SLICES, PODS, SERVICES } from '../../../../src/core/objects/kinds.js';
import { selects } from '../../../../src/core/objects/selector.js';
import { proxyRules } from '../../../../src/simulator/routes.js';

/** Changes to these kinds move no request by themselves. */
const NO_EFFECT_ON_TRAFFIC = new Set(['Rollout', 'TrafficRouting', 'ReplicaSet', 'ControllerRevision', 'Deployment']);

export const HOLD = 'rollouts.kruise.io/in-progressing';
export const FINALIZER = 'rollouts.kruise.io/rollout';

export const idOf = ({ kind, metadata }) => `${kind}/${metadata.name}`;
export const tagOf = (pod) => pod.spec.containers[0].image.split(':')[1];
export const isLive = ({ metadata, status }) => !metadata.deletionTimestamp && status?.phase !== 'Failed';
export const isReady = (pod) =>
  isLive(pod) && Boolean(pod.status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True'));
export const isHeld = (workload) => workload?.metadata.annotations?.[HOLD] !== undefined;
export const isCanary = ({ service, subset }) => service === 'web-canary' || subset?.name === 'canary';

const strategies = new WeakMap();

const withSteps = new WeakMap();

/** Steps that a policy gives are taken from the release's record. The policy's own tests count pods and weights. */
function ownStrategy({ spec, status }) {
  const own = spec.strategy.canary ?? spec.strategy.blueGreen;
  const text = status?.position?.steps;
  if (!own || own.steps || !text) return own;
  if (withSteps.get(own)?.text !== text) withSteps.set(own, { text, strategy: { ...own, steps: JSON.parse(text) } });
  return withSteps.get(own).strategy;
}

/** The strategy in force. A release keeps the style and the routings with which it began. */
export function strategyOf({ spec, status }) {
  const written = ownStrategy({ spec, status });
  const setup = status?.position?.setup;
  if (!setup) return written;
  if (strategies.get(setup)?.written !== written) {
    const trafficRoutings = setup.trafficRoutings.length > 0 ? setup.trafficRoutings : undefined;
    const inForce = { ...written, trafficRoutings, enableExtraWorkloadForCanary: setup.style === 'canary' };
    strategies.set(setup, { written, inForce });
  }
  return strategies.get(setup).inForce;
}

export function podCount(replicas, total) {
  return Math.min(total, typeof replicas === 'number' ? replicas : Math.ceil((parseInt(replicas) * total) / 100));
}

/** The canary's part, from 0 to 1, of what a rule sends to the Service `web`. */
export function canaryShareOf({ targets }) {
  const total = (some) => some.reduce((sum, { weight }) => sum + weight, 0);
  return (
    total(targets.filter(isCanary)) / (total(targets.filter((each) => isCanary(each) || each.service === 'web')) || 1)
  );
}

/** What the oracles read from the simulator. They ask after every write, so what is costly is kept until it changes. */
export class TrueState {
  /** The last version of every object that has ever existed, by `Kind/name`. */
  latest = new Map();
  read = 0;
  trafficVersion = 0;
  remembered = new Map();

  constructor(run) {
    this.run = run;
  }

  get store() {
    return this.run.simulator.store;
  }

  get strategy() {
    const strategy = strategyOf(this.run.get('rollout') ?? this.run.manifests.rollout);
    return strategy.steps ? strategy : { ...strategy, steps: this.run.options.steps };
  }

  get replicas() {
    return this.run.get('workload')?.spec.replicas ?? 4;
  }

  get pods() {
    return this.remember('pods', this.store.revisionOf([PODS]), () => this.store.list(PODS));
  }

  get graceMs() {
    const [routing] = this.strategy.trafficRoutings ?? this.run.manifests.shared?.spec.objectRef ?? [];
    return 1000 * (routing?.gracePeriodSeconds ?? 0);
  }

  get stableIsDeselected() {
    const { twin, name } = this.run;
    const selector = twin.store.get(SERVICES, name)?.spec.selector ?? {};
    return this.pods.some((pod) => tagOf(pod) === 'v1' && !selects(selector, pod.metadata.labels));
  }

  /** Whether the Service, as its user wrote it, selects a ready pod of the stable revision. */
  get stableServes() {
    const { run } = this;
    const stable = run.status?.position?.stableRevision;
    return this.remember('stable', `${this.catchUp()} ${stable}`, () => {
      const selector = run.twin.store.get(SERVICES, run.name)?.spec.selector ?? {};
      const isStable = ({ metadata: { labels } }) =>
        !stable || (labels['pod-template-hash'] ?? labels['controller-revision-hash']) === stable;
      return this.pods.some((pod) => isReady(pod) && isStable(pod) && selects(selector, pod.metadata.labels));
    });
  }

  /** Returns a number that changes whenever a pod, a Service or a route does. */
  catchUp() {
    for (const { changes } = this.store; this.read < changes.length; this.read++) {
      const { object } = changes[this.read];
      this.latest.set(idOf(object), object);
      if (!NO_EFFECT_ON_TRAFFIC.has(object.kind)) this.trafficVersion++;
    }
    return this.trafficVersion;
  }

  remember(name, version, compute) {
    const known = this.remembered.get(name);
    if (known?.version === version) return known.value;
    const value = compute();
    this.remembered.set(name, { version, value });
    return value;
  }

  hasExisted(id) {
    this.catchUp();
    return this.latest.has(id);
  }

  /** The object with this `Kind/name`, if it exists now. */
  find(id) {
    const last = this.hasExisted(id) ? this.latest.get(id) : undefined;
    return last && this.store.get(last, last.metadata);
  }

  /** Where the proxy sends the requests of the routes named `web`. */
  get deliveries() {
    const all = this.run.simulator.proxy.deliveries();
    return this.remember('deliveries', all, () => all.filter(({ route }) => route.metadata.name === 'web'));
  }

  get readyCanaryEndpoints() {
    return this.remember('endpoints', this.catchUp(), () => {
      const { store, run } = this;
      const subset = run.get('extra')?.spec.subsets?.find((each) => each.name === 'canary');
      const slice = store.get(ENDPOINT_SLICES, { ...run.name, name: subset ? 'web' : 'web-canary' });
      const taken = ({ targetRef }) =>
        !subset || selects(subset.labels, store.get(PODS, { ...run.name, name: targetRef.name })?.metadata.labels);
      return (slice?.endpoints ?? []).filter((endpoint) => endpoint.conditions.ready && taken(endpoint)).length;
    });
  }

  /** The canary's share of each rule of the route, in requests or in copies, as the API server has it now. */
  get canaryShares() {
    return this.remember('shares', this.catchUp(), () =>
      proxyRules(this.store)
        .filter(({ route }) => route.kind === this.run.types.route.kind)
        .flatMap((rule) => [
          ...(rule.targets.some(isCanary) ? [canaryShareOf(rule)] : []),
          ...(rule.mirrors ?? []).filter(isCanary).map(({ weight }) => weight / 100),
        ]),
    );
  }

  get canaryShare() {
    return Math.max(0, ...this.canaryShares);
  }
}

/** Whether a write deletes an object that the canary's traffic depends on, or points it at other pods. */
export function removesCanary({ write: { type, verb }, before, after }) {
  if (before?.metadata.labels?.['sluice.dev/rollout'] !== 'web' || ['Pod', 'Ingress', 'Job'].includes(type.kind))
    return false;
  // Beside the release's own label, the hash picks the same pods. If it picked none, requests would be lost.
  const selectorOf = ({ spec: { selector } }) =>
    JSON.stringify(selector['sluice.dev/canary'] ? { ...selector, 'pod-template-hash': undefined } : selector);
  return (
    verb === 'delete' || (type.kind === 'Service' && after !== undefined && selectorOf(after) !== selectorOf(before))
  );
}
