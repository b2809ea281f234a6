import { ROLLOUTS } from '../../../src/core/api/rollout.js';
import { ENDPOINT_SLICES, PODS } from '../../../src/core/objects/kinds.js';
import { selects } from '../../../src/core/objects/selector.js';
import { templateRevision } from '../../../src/core/workloads/template.js';
import { proxyRules } from '../../../src/simulator/routes.js';

export function tagOf(pod) {
  return pod.spec.containers[0].image.split(':')[1];
}

function count(replicas, total) {
  return Math.min(total, typeof replicas === 'number' ? replicas : Math.ceil((parseInt(replicas) * total) / 100));
}

const isOurs = (object) => object?.metadata.labels?.['sluice.dev/rollout'] === 'web';
const isPinned = (service) =>
  ['pod-template-hash', 'controller-revision-hash'].some((key) => key in (service?.spec.selector ?? {}));
const isCanary = ({ service, subset }) => service === 'web-canary' || subset?.name === 'canary';

/**
 * The six promises, judged from the cluster's true state and from what the user has allowed.
 * It shares no logic with the controller.
 */
export class Promises {
  broken = [];
  /** For each image tag, the last step that the user has let it reach. */
  permits = new Map([['v1', Infinity]]);
  revisions = new Map();
  /** True times of the last change of each fact. */
  facts = new Map();

  constructor(run) {
    this.run = run;
  }

  get strategy() {
    const { strategy } = (this.run.get('rollout') ?? this.run.manifests.rollout).spec;
    return strategy.canary ?? strategy.blueGreen;
  }

  get graceMs() {
    const [routing] = this.strategy.trafficRoutings ?? this.run.manifests.shared?.spec.objectRef ?? [];
    return 1000 * (routing?.gracePeriodSeconds ?? 0);
  }

  get replicas() {
    return this.run.get('workload')?.spec.replicas ?? 4;
  }

  fail(promise, detail) {
    if (!this.broken.some((each) => each.promise === promise))
      this.broken.push({ promise, detail: `at ${this.run.now} ms: ${detail}` });
  }

  deployed(tag) {
    this.tag = tag;
    this.revisions.set(`web:${tag}`, templateRevision(this.run.get('workload').spec.template));
    if (!this.permits.has(tag)) this.permitStep(1);
  }

  revisionOf(image) {
    return this.revisions.get(image);
  }

  permitStep(step) {
    const { steps } = this.strategy;
    while (
      steps[step - 1]?.pause?.duration !== undefined ||
      (step === steps.length && steps.at(-1).replicas === '100%' && this.run.manifests.rollout.spec.strategy.canary)
    )
      step++;
    this.permits.set(this.tag, Math.max(this.permits.get(this.tag) ?? 0, step > steps.length ? Infinity : step));
  }

  permitAll() {
    this.permits.set(this.tag, Infinity);
  }

  /** The user has broken something, so that requests fail for `ms` whatever the controller does. */
  expectLoss(ms = Infinity) {
    this.lossUntil = this.run.now + ms;
  }

  /** The user has sent traffic or pods the wrong way for `ms`. */
  expectExposure(ms) {
    this.exposureUntil = this.run.now + ms;
  }

  /** For how long a fact has had its present value. */
  age(name, value) {
    const known = this.facts.get(name);
    if (known?.value !== value) this.facts.set(name, { value, since: known ? this.run.now : -Infinity });
    return this.run.now - this.facts.get(name).since;
  }

  readyCanaryEndpoints() {
    const { store, name } = this.run;
    const subset = this.run.get('extra')?.spec.subsets?.find((each) => each.name === 'canary');
    const slice = store.get(ENDPOINT_SLICES, { ...name, name: subset ? 'web' : 'web-canary' });
    const taken = ({ targetRef }) =>
      !subset || selects(subset.labels, store.get(PODS, { ...name, name: targetRef.name })?.metadata.labels);
    return (slice?.endpoints ?? []).filter((endpoint) => endpoint.conditions.ready && taken(endpoint)).length;
  }

  /** The canary's share of each rule of the route, as the API server has it now. */
  canaryShares() {
    const { store, types } = this.run;
    const total = (targets) => targets.reduce((sum, { weight }) => sum + weight, 0);
    const share = (targets) =>
      total(targets.filter(isCanary)) /
      (total(targets.filter((each) => isCanary(each) || each.service === 'web')) || 1);
    if (this.shares?.version !== store.changes.length) {
      const rules = proxyRules(store).filter(
        ({ route, targets }) => route.kind === types.route.kind && targets.some(isCanary),
      );
      this.shares = { version: store.changes.length, values: rules.map(({ targets }) => share(targets)) };
    }
    return this.shares.values;
  }

  get canaryShare() {
    return Math.max(0, ...this.canaryShares());
  }

  ages() {
    const service = this.run.get('service');

    return {
      [`${this.run.types.route.kind}/web`]: this.age('route', this.canaryShares().join()),
      'Service/web': this.age('selector', Object.values(service?.spec.selector ?? {}).join()),
      feeding: this.age('feeding', this.canaryShare > 0),
      serving: this.age('serving', this.readyCanaryEndpoints() > 0),
    };
  }

  checkState() {
    const { run } = this;
    this.ages();
    const deliveries = run.simulator.proxy.deliveries().filter(({ route }) => route.metadata.name === 'web');
    const lost = deliveries.find(({ cause }) => cause);
    if (lost && !(run.now <= this.lossUntil)) this.fail(1, `requests are lost: ${lost.cause}`);
    this.mostReplicas = Math.max(this.mostReplicas ?? 0, this.replicas);
    if (run.now <= this.exposureUntil) return;
    for (const [tag, step] of this.permits)
      if (step !== Infinity) this.checkExposure(tag, this.strategy.steps.slice(0, step), deliveries);
  }

  checkExposure(tag, steps, deliveries) {
    const pods = this.run.store
      .list(PODS)
      .filter((pod) => !pod.metadata.deletionTimestamp && tagOf(pod) === tag).length;
    const allowedPods = Math.max(...steps.map(({ replicas }) => count(replicas, this.mostReplicas)));
    if (pods > allowedPods) this.fail(2, `${tag} has ${pods} pods, and ${allowedPods} are allowed`);

    const unlimited = ({ traffic, matches, replicas }) =>
      !this.strategy.trafficRoutings ||
      (!traffic && !matches) ||
      (this.run.options.replacesPods && count(replicas, this.replicas) === this.replicas);
    const allowedShare = Math.max(
      ...steps.map((step) => (unlimited(step) ? 100 : step.matches ? 0 : parseInt(step.traffic))),
    );
    const shares = new Map();
    for (const { rule, pod, fraction } of deliveries) {
      if (!rule.conditional && pod && tagOf(pod) === tag) shares.set(rule, (shares.get(rule) ?? 0) + 100 * fraction);
    }
    const share = Math.max(0, ...shares.values());
    if (share > allowedShare + 1e-6)
      this.fail(2, `${tag} gets ${share}% of requests, and ${allowedShare}% are allowed`);
  }

  checkWrite(write, before, processStartedAt, shareBefore) {
    const after = this.run.store.get(write.type, write.name);
    if (write.name.name.startsWith('web')) {
      this.checkRouteWrite(shareBefore, this.canaryShare);
      this.checkTeardown(write, before, after);
      if (write.patch?.subresource) this.checkCompletions(before, after, processStartedAt);
    }
    this.checkOwnership(write, before, after);
    this.checkState();
  }

  checkRouteWrite(before, after) {
    if (before === 0 && after > 0 && this.ages().serving < this.graceMs) {
      this.fail(3, 'the canary got traffic within a grace period of getting endpoints');
    }
    const { position } = this.run.status ?? {};
    if (!position || position.state !== 'StepTrafficRouting' || after <= before) return;
    const tolerated = count(this.strategy.failureThreshold ?? 0, this.replicas);
    const needed = Math.max(
      1,
      Math.min(
        count(this.strategy.steps[position.step - 1].replicas, this.replicas),
        this.run.options.replacesPods ? this.replicas - 1 : Infinity,
      ) - tolerated,
    );
    if (this.readyCanaryEndpoints() < needed)
      this.fail(1, `the canary got weight with ${this.readyCanaryEndpoints()} of ${needed} endpoints`);
  }

  checkTeardown({ type, verb }, before, after) {
    const repointed =
      type.kind === 'Service' &&
      after &&
      before &&
      JSON.stringify(after.spec.selector) !== JSON.stringify(before.spec.selector);
    if (isOurs(before) && !['Pod', 'Ingress'].includes(type.kind) && (verb === 'delete' || repointed)) {
      if (this.canaryShare > 0) this.fail(1, `the canary ${type.kind} went while it had traffic`);
      else if (this.ages().feeding < this.graceMs)
        this.fail(3, `the canary ${type.kind} went within a grace period of its traffic`);
    }
    const resumed =
      type.kind === this.run.types.workload.kind &&
      before?.spec.paused &&
      !after.spec.paused &&
      this.run.status?.position?.exit === 'Success';
    if (resumed && (isPinned(this.run.get('service')) || this.ages()['Service/web'] < this.graceMs)) {
      this.fail(3, 'the workload was promoted within a grace period of the stable Service being pinned');
    }
  }

  checkCompletions(before, after, processStartedAt) {
    const ages = this.ages();
    for (const { resource, action, completed } of after?.status?.graceExpectations ?? []) {
      const earlier = before.status?.graceExpectations?.find((entry) => entry.resource === resource);
      if (!completed || !(resource in ages) || (earlier?.completed && earlier.action === action)) continue;
      if (ages[resource] < this.graceMs)
        this.fail(3, `"${action}" on ${resource} completed ${ages[resource]} ms after it changed`);
      if (earlier && this.run.now - processStartedAt < this.graceMs)
        this.fail(3, `"${action}" on ${resource} was not restarted in full`);
    }
  }

  checkOwnership({ verb, type, name }, before, after) {
    const ours = before?.metadata.labels?.['sluice.dev/rollout'];
    if (verb === 'delete' && !ours && type.kind !== 'Pod')
      this.fail(4, `${type.kind}/${name.name} was deleted, and is not ours`);
    const others = (object) =>
      (object?.metadata.finalizers ?? [])
        .filter((each) => !/^(progressing\.)?rollouts\.kruise\.io\//.test(each))
        .join();
    if (verb === 'patch' && others(before) !== others(after))
      this.fail(4, `the finalizers "${others(before)}" became "${others(after)}"`);
  }

  /** A wait may go untold for a quarter of a second. */
  checkExplained(name, patienceMs = 250) {
    const { metadata, status } = this.run.store.get(ROLLOUTS, name) ?? {};
    const abandoned = metadata?.deletionTimestamp && !metadata.finalizers.includes('rollouts.kruise.io/rollout');
    if (!status?.position || status.phase === 'Degraded' || abandoned) return;
    const { reason, resource, since } = status.waitingFor ?? {};
    const untoldMs = this.age(`${name.name} status`, `${metadata.resourceVersion} ${this.run.processStartedAt}`);
    const late = patienceMs === 0 || (untoldMs > patienceMs && untoldMs < Infinity);
    if (late && (!reason || !resource || !since)) this.fail(5, `status says only "${status.message}"`);
  }

  async checkRest() {
    const { run } = this;
    await run.rest();
    this.checkExplained(run.name, 0);
    const writes = run.writes.length;
    run.simulator.crash(60_000);
    await run.rest();
    if (run.writes.length > writes)
      this.fail(6, `a restart at rest wrote ${JSON.stringify(run.writes[writes].patch?.body)}`);
  }
}
