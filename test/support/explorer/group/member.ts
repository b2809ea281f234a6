import { ROLLOUTS } from '../../../../src/core/api/rollout.js';
import { HTTP_ROUTES, PODS, SERVICES } from '../../../../src/core/objects/kinds.js';
import { templateRevision } from '../../../../src/core/workloads/template.js';
import { sample, strategyIn } from '../../sample.js';
import { isHeld, isLive, isReady, tagOf } from '../promises/true-state.js';

export const GROUP = 'sluice.dev/group';
export const STEPS = [
  { replicas: 1, traffic: '20%' },
  { replicas: 2, traffic: '50%' },
];

/** A sample under another name. Unless it is `routed`, its steps only count pods. */
function manifestsOf(name, { namespace, group, routed, steps = STEPS, ...options }) {
  const objects = sample({ replicas: 3, preStop: 2, steps, ...options });
  const manifests = JSON.parse(JSON.stringify(objects).replaceAll('"web', `"${name}`));
  for (const { metadata } of Object.values(manifests)) metadata.namespace = namespace;
  if (group) manifests.rollout.metadata.labels = { [GROUP]: group };
  if (routed) return manifests;
  const strategy = strategyIn(manifests.rollout);
  delete strategy.trafficRoutings;
  for (const step of strategy.steps) delete step.traffic;
  return { deployment: manifests.deployment, rollout: manifests.rollout };
}

/** One Rollout of a group with its workload: what is true of them, and what a user can do to them. */
export class Member {
  /** The tag that the workload had when it was last not held. */
  stableTag = 'v1';
  lossUntil = -Infinity;
  exposureUntil = -Infinity;
  /** Whether the user has given it a cause of its own to go back. */
  mayFail = false;
  /** By tag: how many steps the user has let it pass, and how many of those a jump has skipped. */
  permits = new Map();

  constructor(run, name, { namespace = 'shop', group = 'shop', ...options }) {
    Object.assign(this, { run, name, options, id: { namespace, name } });
    this.manifests = manifestsOf(name, { namespace, group, ...options });
    const { apiVersion, kind } = this.manifests.deployment;
    this.type = { apiVersion, kind };
    this.steps = strategyIn(this.manifests.rollout).steps;
  }

  get(type) {
    return this.run.simulator.store.get(type, this.id);
  }

  get rollout() {
    return this.get(ROLLOUTS);
  }

  get workload() {
    return this.get(this.type);
  }

  get status() {
    return this.rollout?.status ?? {};
  }

  get waitsFor() {
    return this.status.waitingFor?.reason;
  }

  get outcomes() {
    return (this.status.history ?? []).map(({ outcome }) => outcome).reverse();
  }

  get group() {
    const label = this.rollout?.metadata.labels?.[GROUP];
    return label && `${this.id.namespace}/${label}`;
  }

  get tag() {
    return this.workload && tagOf(this.workload.spec.template);
  }

  get readyNewPod() {
    return this.pods.find((pod) => tagOf(pod) !== this.stableTag && isReady(pod));
  }

  get replicas() {
    const { spec, status } = this.workload ?? {};
    return spec?.replicas ?? status?.desiredNumberScheduled ?? 0;
  }

  get pods() {
    return this.run.simulator.store.list(PODS).filter((pod) => pod.metadata.labels.app === this.name && isLive(pod));
  }

  /** The percentage that the route sends to the canary Service. */
  get weight() {
    const backends = this.get(HTTP_ROUTES)?.spec.rules[0].backendRefs ?? [];
    const total = backends.reduce((sum, { weight = 1 }) => sum + weight, 0);
    return (100 * (backends.find(({ name }) => name === `${this.name}-canary`)?.weight ?? 0)) / (total || 1);
  }

  get isManaged() {
    const { rollout, workload } = this;
    const bypassed = workload?.metadata.annotations?.['sluice.dev/bypass'] === 'true';
    return Boolean(rollout && workload) && isLive(rollout) && !rollout.spec.disabled && !bypassed;
  }

  get holdsNewTemplate() {
    return this.isManaged && isHeld(this.workload) && this.tag !== this.stableTag;
  }

  /** The tag of the release that status tells of. */
  get releasedTag() {
    return this.status.position?.images[0].split(':')[1];
  }

  /** The exit that status tells of, if that is about the template that the workload has. */
  get exit() {
    return this.releasedTag === this.tag ? this.status.position?.exit : undefined;
  }

  get isAtPause() {
    return this.waitsFor === 'Approval' && this.status.currentStepState === 'StepPaused' && this.isInSteps;
  }

  get isInSteps() {
    return this.status.position !== undefined && this.releasedTag === this.tag && !this.exit;
  }

  get hasRoutingAsAuthored() {
    const { service, route } = this.manifests;
    const rules = ({ spec }) =>
      JSON.stringify(spec.rules.map(({ backendRefs }) => backendRefs.map(({ name }) => name)));
    const selector = ({ spec }) => JSON.stringify(spec.selector);
    return (
      !route || (rules(this.get(HTTP_ROUTES)) === rules(route) && selector(this.get(SERVICES)) === selector(service))
    );
  }

  hasCommand(command) {
    return this.rollout?.metadata.annotations?.[`sluice.dev/${command}`] !== undefined;
  }

  async edit(type, change) {
    if (this.get(type)) await this.run.simulator.edit(type, this.id, change);
    this.run.promises.checkState();
  }

  createRollout() {
    this.run.store.create(this.manifests.rollout);
  }

  async deploy(tag) {
    const image = `${this.name}:${tag}`;
    this.mayFail ||= tag === this.stableTag;
    await this.edit(this.type, ({ spec }) => (spec.template.spec.containers[0].image = image));
    if (this.workload) this.run.revisionNames.set(image, templateRevision(this.workload.spec.template));
  }

  revert() {
    return this.deploy(this.stableTag);
  }

  annotate(key, value) {
    return this.edit(ROLLOUTS, ({ metadata }) => {
      metadata.annotations = { ...metadata.annotations, [`sluice.dev/${key}`]: value };
    });
  }

  abort() {
    this.mayFail = true;
    return this.workload && this.annotate('abort', templateRevision(this.workload.spec.template));
  }

  retry() {
    return this.annotate('abort', undefined);
  }

  promote() {
    return this.workload && this.annotate('promote', templateRevision(this.workload.spec.template));
  }

  writeSubStatus(fields) {
    const key = this.status.blueGreenStatus && fields.nextStepIndex ? 'blueGreenStatus' : 'canaryStatus';
    const patch = { type: 'merge', subresource: 'status', body: { status: { [key]: fields } } };
    this.run.store.patch(ROLLOUTS, this.id, patch);
    this.run.promises.checkState();
  }

  approve() {
    if (!this.isAtPause) return;
    this.permits.set(this.tag, { ...this.permits.get(this.tag), approved: this.status.currentStepIndex });
    this.writeSubStatus({ currentStepState: 'StepReady' });
  }

  /** Status says that the next step is the next, so nobody can jump to that. */
  jump(step) {
    const { currentStepIndex, currentStepState } = this.status;
    if (!this.isInSteps || currentStepState === 'Initializing' || step === currentStepIndex + 1) return;
    this.permits.set(this.tag, { approved: step - 1, skipped: step - 1 });
    this.writeSubStatus({ nextStepIndex: step });
  }

  label(group) {
    return this.edit(ROLLOUTS, ({ metadata }) => (metadata.labels = { ...metadata.labels, [GROUP]: group }));
  }

  disable(disabled = true) {
    return this.edit(ROLLOUTS, ({ spec }) => (spec.disabled = disabled));
  }

  /** At 0, and until pods are back, nobody could serve. */
  scale(replicas) {
    if (!this.workload) return;
    if (replicas === 0) this.lossUntil = Infinity;
    else if (this.workload.spec.replicas === 0)
      this.lossUntil = this.run.now + this.run.promises.allowance.lagMs + 1000;
    this.run.simulator.scale(this.type, this.id, replicas);
    this.run.promises.checkState();
  }

  delete(type = ROLLOUTS) {
    if (type !== ROLLOUTS) this.lossUntil = Infinity;
    if (this.get(type)) this.run.store.delete(type, this.id);
    this.run.promises.checkState();
  }

  /** Its BeforePromotion hook, if it has one, refuses from now on. */
  failHook() {
    this.mayFail = this.hookFails = true;
  }

  /** Returns the hook's error. */
  answerHook() {
    if (this.hookFails) return 'it answered 503';
    this.hookPassedFor = this.status.position?.id;
    return undefined;
  }

  get owesHook() {
    return this.options.strategy?.hooks !== undefined && this.hookPassedFor !== (this.status.position?.id ?? null);
  }

  /** A new pod's container restarts, which fails a check of the pods. Requests to it fail until the proxy has heard. */
  failCheck() {
    const pod = this.readyNewPod;
    if (!pod) return;
    this.mayFail = true;
    this.lossUntil = Math.max(this.lossUntil, this.run.now + this.run.promises.allowance.lagMs + 1500);
    this.run.simulator.restartContainer(pod.metadata);
  }
}
