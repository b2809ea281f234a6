import { expect } from 'chai';
import { ROLLOUTS } from '../../../src/core/api/rollout.js';
import { DEPLOYMENTS, HTTP_ROUTES, NAMESPACES, PODS, SERVICES } from '../../../src/core/objects/kinds.js';
import { templateRevision } from '../../../src/core/workloads/template.js';
import { passingExternal } from '../../../src/simulator/external.js';
import { proxyRules } from '../../../src/simulator/routes.js';
import { sample } from '../sample.js';
import { Promises, tagOf } from './promises.js';
import { isLive } from './promises/true-state.js';
import { TestSimulator } from './simulator/simulator.js';
import { Twin } from './twin.js';

const LIMIT_MS = 3_600_000;
const START_MS = { slow: 9000, miss: 'ImagePullBackOff', huge: 'Unschedulable' };

/**
 * The sample in the simulator, a user who acts on it, and a fault that strikes the controller once.
 * What a scenario writes through `edit`, `store` or `simulator.edit` is the user's own, and is played on the twin too.
 * `tamper` is `simulator.edit` without the twin, for meddling with what the controller has written.
 */
export class ScenarioRun {
  reports = [];
  errors = [];
  /** The controller's writes since the scenario began. */
  writes = [];
  /** By `Kind/name`, the error of the controller's last write to an object, if that failed or had no effect. */
  failedWrites = new Map();
  /** The name that status gives the template of each image. */
  revisionNames = new Map();
  twin = new Twin();
  isBroken = () => false;
  name = { namespace: 'shop', name: 'web' };

  constructor(options = {}, fault = {}) {
    this.options = options;
    this.fault = fault;
    this.manifests = sample({ replicas: 2, preStop: 2, ...options });
    const typeOf = ({ apiVersion, kind } = HTTP_ROUTES) => ({ apiVersion, kind });
    this.disturbed = Object.keys(fault).length > 0;
    this.types = {
      workload: typeOf(this.manifests.deployment),
      service: SERVICES,
      route: typeOf(this.manifests.route),
      extra: typeOf(this.manifests.extra ?? { kind: 'None' }),
      rollout: ROLLOUTS,
    };
    this.promises = new Promises(this);
    this.simulator = new TestSimulator({
      cacheLags: (kind) => (this.begun && kind === fault.lagging ? fault.lagMs : 0),
      proxyLags: options.proxyLags ?? ((kind) => (kind === this.types.route.kind ? 1000 : 1500)),
      podStart: (pod) => (this.isBroken(pod) ? 'CrashLoopBackOff' : (START_MS[tagOf(pod).slice(0, 4)] ?? 300)),
      external: options.external?.(this) ?? passingExternal(this.manifests.rollout),
      keepHeld: options.keepHeld,
      wrap: (cluster) => this.disturb(options.wrap?.(cluster) ?? cluster, fault),
      report: (_rollout, report) => this.reports.push({ ...report, at: this.now }),
      onRound: () => this.begun && this.endRound(),
      onReconciled: (_type, _name, error) => error && !error.injected && this.errors.push(error),
    });
    this.store = this.twin.mirror(this.simulator.store);
    this.tamper = this.simulator.edit.bind(this.simulator);
    this.simulator.edit = async (type, name, change) => {
      await this.tamper(type, name, change);
      this.twin.edit(type, name, change);
    };
  }

  get now() {
    return this.simulator.clock.elapsed;
  }

  /** The cluster's time of day, in ms since the epoch. */
  get wall() {
    return Date.parse(this.simulator.clock.timestamp());
  }

  disturb(cluster, fault) {
    const injected = (message) => Object.assign(new Error(message), { injected: true });
    this.processStartedAt = this.now;
    let alive = true;
    const crash = () => {
      alive = false;
      this.simulator.crash(700);
      throw injected('crashed');
    };
    const write = async (request) => {
      if (!alive) throw injected('crashed');
      if (!this.begun) return cluster.write(request);
      const strikes = this.writes.push(request) === fault.write ? fault.kind : undefined;
      if (strikes === 'crash before') crash();
      if (strikes === 'clock jump') this.simulator.clock.skew += fault.jumpMs;
      await this.beforeWrite?.(request);
      const checkWrite = this.promises.watchWrite(request);
      if (strikes === 'lost reply') this.simulator.store.write(request);
      else await cluster.write(request);
      checkWrite();
      await this.afterWrite?.();
      if (strikes === 'crash after') crash();
      if (strikes === 'lost reply') throw injected('the connection was reset');
    };
    const recordedWrite = async (request) => {
      const id = `${request.type.kind}/${request.name.name}`;
      try {
        const before = this.simulator.store.get(request.type, request.name);
        await write(request);
        const ignored = before !== undefined && before === this.simulator.store.get(request.type, request.name);
        if (ignored) this.failedWrites.set(id, new Error('undoes it'));
        else this.failedWrites.delete(id);
      } catch (error) {
        this.failedWrites.set(id, error);
        throw error;
      }
    };
    return Object.assign(Object.create(cluster), { write: recordedWrite });
  }

  /** An autoscaler writes on the user's behalf. */
  endRound() {
    if (this.autoscaled) this.authorReplicas(this.get('workload')?.spec.replicas);
    this.promises.checkState();
  }

  authorReplicas(replicas) {
    const { workload } = this.authored;
    if (replicas === undefined || replicas === workload.spec.replicas) return;
    this.authored.workload = { ...workload, spec: { ...workload.spec, replicas } };
    this.twin.edit(this.types.workload, this.name, ({ spec }) => (spec.replicas = replicas));
  }

  async install() {
    const { namespace } = this.name;
    this.store.create({ apiVersion: 'v1', kind: NAMESPACES.kind, metadata: { name: namespace } });
    for (const object of Object.values(this.manifests))
      this.store.create({ ...object, metadata: { ...object.metadata, namespace } });
    await this.rest();
    this.authored = {
      workload: this.get('workload'),
      service: this.get('service'),
      route: this.get('route'),
      extra: this.get('extra'),
    };
    this.begun = true;
  }

  get(which) {
    return this.simulator.store.get(this.types[which], this.name);
  }

  get status() {
    return this.get('rollout')?.status;
  }

  get subStatus() {
    return this.status.canaryStatus ?? this.status.blueGreenStatus;
  }

  get revision() {
    return this.subStatus.canaryRevision ?? this.subStatus.updatedRevision;
  }

  condition(type) {
    return this.status.conditions.find((each) => each.type === type);
  }

  /** The image tags of the pods that are neither terminating nor finished, sorted. */
  tags() {
    return this.simulator.store
      .list(PODS)
      .filter((pod) => isLive(pod) && pod.metadata.labels.app === 'web')
      .map(tagOf)
      .sort();
  }

  /** A change that the user means to keep. */
  async author(which, change) {
    if (this.authored[which]) change((this.authored[which] = structuredClone(this.authored[which])));
    await this.edit(which, change);
  }

  edit(which, change) {
    return this.simulator.edit(this.types[which], this.name, change);
  }

  /** Puts back the spec as the user wrote it, as a GitOps tool would. */
  reapply(which) {
    return this.edit(which, (draft) => {
      const { spec, metadata } = structuredClone(this.authored[which]);
      draft.spec = spec;
      if (which === 'route') draft.metadata.annotations = { ...draft.metadata.annotations, ...metadata.annotations };
    });
  }

  async deploy(tag) {
    await this.author('workload', ({ spec }) => (spec.template.spec.containers[0].image = `web:${tag}`));
    this.revisionNames.set(`web:${tag}`, templateRevision(this.get('workload').spec.template));
    this.promises.allowance.deployed(tag);
  }

  /** Through the scale subresource, which no webhook sees. At 0, and until pods are back, nobody could serve. */
  scale(replicas) {
    if (replicas === 0) this.promises.expectLoss();
    else if (this.authored.workload.spec.replicas === 0) this.promises.expectLoss(this.promises.allowance.lagMs + 1000);
    this.simulator.scale(this.types.workload, this.name, replicas);
    this.authorReplicas(replicas);
    this.promises.checkState();
  }

  pods(tag) {
    return this.simulator.store
      .list(PODS)
      .filter((pod) => isLive(pod) && pod.metadata.labels.app === 'web' && tagOf(pod) === tag);
  }

  revisionOf(image) {
    return this.revisionNames.get(image);
  }

  annotate(key, value) {
    return this.edit(
      'rollout',
      ({ metadata }) => (metadata.annotations = { ...metadata.annotations, [`sluice.dev/${key}`]: value }),
    );
  }

  abort() {
    return this.annotate('abort', this.revision);
  }

  promote() {
    this.promises.permitAll();
    return this.annotate('promote', this.revision);
  }

  writeSubStatus(fields) {
    const key = this.status.blueGreenStatus && fields.nextStepIndex ? 'blueGreenStatus' : 'canaryStatus';
    this.simulator.store.patch(ROLLOUTS, this.name, {
      type: 'merge',
      subresource: 'status',
      body: { status: { [key]: fields } },
    });
  }

  approve() {
    this.promises.permitStep(this.status.currentStepIndex + 1);
    this.writeSubStatus({ currentStepState: 'StepReady' });
  }

  jump(step) {
    this.promises.permitStep(step);
    this.writeSubStatus({ nextStepIndex: step });
  }

  /** Handing the workload back ends the limit on exposure, unless it was aborted. */
  handBack() {
    const aborted = this.get('rollout').metadata.annotations?.['sluice.dev/abort'];
    if (!aborted || this.options.newPodsStay) this.promises.expectExposure(Infinity);
  }

  disable(disabled = true) {
    if (disabled) this.handBack();
    return this.edit('rollout', ({ spec }) => (spec.disabled = disabled));
  }

  delete(which, propagation) {
    if (which === 'rollout') this.handBack();
    else this.promises.expectLoss();
    this.store.delete(this.types[which], this.name, { propagation });
  }

  async until(what, goal) {
    const reached = await this.simulator.run(LIMIT_MS, () => Boolean(goal(this.status ?? {})));
    expect(reached, `${what}, but status says "${this.status?.message}"`).to.equal(true);
  }

  /** Waits for the pause of a step, in the release of the template that the workload has now. */
  pausedAt(step) {
    const image = this.authored.workload.spec.template.spec.containers[0].image;
    return this.until(
      `the pause of step ${step}`,
      ({ waitingFor, currentStepIndex, currentStepState, position }) =>
        waitingFor?.reason === 'Approval' &&
        currentStepIndex === step &&
        currentStepState === 'StepPaused' &&
        position.revision === this.revisionOf(image),
    );
  }

  async reachPause(tag, step) {
    await this.deploy(tag);
    for (let each = 1; each <= step; each++) {
      await this.pausedAt(each);
      if (each < step) this.approve();
    }
  }

  /** Faults up to here are left to the scenarios that are about the way here. */
  exploreFromHere() {
    this.exploredFrom = this.writes.length;
  }

  /** And so are those from here on. */
  exploreUpToHere() {
    this.writesInScript = this.writes.length;
  }

  finalising(step, reason = 'GracePeriod') {
    return this.until(
      `${reason} in ${step}`,
      ({ waitingFor }) => waitingFor?.reason === reason && this.subStatus.finalisingStep === step,
    );
  }

  /** The last grace period in which a promotion can be stopped. */
  aboutToResume() {
    return this.finalising(
      this.get('rollout').spec.strategy.blueGreen ? 'SwitchStableService' : 'RestoreStableService',
    );
  }

  sleep(ms) {
    return this.simulator.run(ms);
  }

  /** Runs until nothing is left to happen, progress deadlines included. */
  async rest() {
    await this.simulator.run(Infinity);
    if (this.begun) this.promises.checkSettled();
  }

  expectRoutingAsAuthored() {
    for (const which of ['service', 'route', 'extra'].filter((each) => this.get(each))) {
      expect(this.get(which).spec, which).to.deep.equal(this.authored[which].spec);
      expect(this.get(which).metadata.annotations ?? {}, which).to.deep.equal(
        this.authored[which].metadata.annotations ?? {},
      );
    }
  }

  /** The Job whose failure has aborted a release stays, for its logs. */
  explainsAbort({ kind, metadata, status }) {
    const { phase, message } = this.status ?? {};
    return kind === 'Job' && status?.failed > 0 && phase === 'Degraded' && message.includes(metadata.name);
  }

  /** Nothing of ours is left, and every pod runs `tag`. */
  async expectEnd(tag, { held = false, outcomes } = {}) {
    await this.rest();
    this.expectRoutingAsAuthored();
    const ours = this.store
      .all()
      .filter((each) => each.metadata.labels?.['sluice.dev/rollout'] && !this.explainsAbort(each));
    expect(ours.map(({ kind, metadata }) => `${kind}/${metadata.name}`)).to.deep.equal([]);
    expect(this.tags()).to.deep.equal(Array(tag ? (this.authored.workload.spec.replicas ?? 4) : 0).fill(tag));
    const workload = this.get('workload');
    if (workload)
      expect('rollouts.kruise.io/in-progressing' in (workload.metadata.annotations ?? {}), 'held').to.equal(held);
    if (workload && !held) expect(workload.spec).to.deep.equal(this.authored.workload.spec);
    if (outcomes) expect(this.status.history.map(({ outcome }) => outcome).reverse()).to.deep.equal(outcomes);
  }

  /** What must be the same however the controller was disturbed. */
  endState() {
    const userObjects = [DEPLOYMENTS, SERVICES, this.types.route, this.types.workload].flatMap((type) =>
      this.store.list(type),
    );
    const { metadata, status } = this.get('rollout') ?? {};
    return {
      objects: userObjects
        .map(({ kind, metadata }) => `${kind}/${metadata.name} ${Object.keys(metadata.annotations ?? {}).sort()}`)
        .sort(),
      tags: this.tags(),
      route:
        this.get('route')?.spec.rules ??
        proxyRules(this.store).map(({ targets }) => targets.map(({ service, weight }) => [service, weight])),
      rollout: metadata && [
        metadata.finalizers,
        Object.keys(metadata.annotations ?? {}).sort(),
        status?.phase,
        status?.waitingFor?.reason,
      ],
    };
  }
}
