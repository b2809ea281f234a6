import { isHeld, tagOf } from './true-state.js';

/** What the user has allowed, and what they have taken back by an abort. */
export class Allowance {
  /** For each image tag, the last step that the user has let it reach. */
  permits = new Map([['v1', Infinity]]);
  lossUntil = -Infinity;
  exposureUntil = -Infinity;
  scaledToZeroAt = -Infinity;
  stableDownAt = -Infinity;
  /** The abort that stands, if any. */
  abort;
  /** The last one, even if it has been taken back since. */
  lastAbort;

  constructor(run, state) {
    this.run = run;
    this.state = state;
  }

  deployed(tag) {
    this.tag = tag;
    if (!this.permits.has(tag)) this.permitStep(1);
  }

  /** For how long the controller may go on acting on what was true: the latest cache, a restart and the proxy's delay. */
  get lagMs() {
    const { disturbed, fault } = this.run;
    return disturbed ? 2500 + (fault.lagMs ?? 0) : 1600;
  }

  get wasScaledToZero() {
    return this.run.now - this.scaledToZeroAt <= this.lagMs;
  }

  /** Where promises 1 and 2 collide, the canary may serve until the stable pods have had their grace period again. */
  get stableWasDown() {
    return this.run.now - this.stableDownAt <= 2 * this.lagMs + this.state.graceMs;
  }

  /** Nothing happens between two calls, so what the last one found has lasted until now. */
  followWorkload() {
    const { run, state } = this;
    if (this.atZero) this.scaledToZeroAt = run.now;
    if (this.stableDown) this.stableDownAt = run.now;
    this.atZero = state.replicas === 0;
    // The rule covers only a canary that has weight, or that is all which the Service can select.
    this.stableDown =
      !this.atZero && !state.stableServes && (this.stableDown || state.canaryShare > 0 || state.stableIsDeselected);
    if (this.atZero) this.scaledToZeroAt = run.now;
    if (this.stableDown) this.stableDownAt = run.now;
  }

  /** A step that needs no approval permits the next one too. */
  permitStep(step) {
    const { steps } = this.state.strategy;
    const endsByItself = steps.at(-1).replicas === '100%' && this.run.manifests.rollout.spec.strategy.canary;
    while (steps[step - 1]?.pause?.duration !== undefined || (step === steps.length && endsByItself)) step++;
    this.permits.set(this.tag, Math.max(this.permits.get(this.tag) ?? 0, step > steps.length ? Infinity : step));
  }

  permitAll() {
    this.permits.set(this.tag, Infinity);
  }

  /**
   * An abort stands from when its annotation names the running release, whoever wrote it, until the user withdraws it,
   * bypasses it or changes the template. It is void if it came too late: the workload was resumed before status had
   * told of it. Once the Rollout has gone, it stands until the user takes the hold off.
   */
  followAbort(byController = false) {
    const [rollout, workload] = [this.run.get('rollout'), this.run.get('workload')];
    const named = rollout?.metadata.annotations?.['sluice.dev/abort'];
    if (named === undefined && !this.abort) return;
    const tag = workload && tagOf(workload.spec.template);
    const position = rollout?.status?.position;
    const running = position && position.revision === this.run.revisionOf(`web:${tag}`);
    if (!this.abort && running && named === this.run.revision)
      this.abort = this.lastAbort = { tag, since: this.run.now };
    const { abort } = this;
    if (!abort) return;
    abort.acknowledged ||= running && position.exit === 'Abort';
    abort.finished ||= running && rollout.status.phase === 'Degraded';
    abort.droppedByController ||= byController && named === undefined;
    const removed = named === undefined && !abort.droppedByController;
    const withdrawn = rollout ? removed || tag !== abort.tag : !isHeld(workload) && abort.outlivedRollout;
    abort.outlivedRollout = !rollout;
    const bypassed = workload?.metadata.annotations?.['sluice.dev/bypass'] === 'true';
    const tooLate = !abort.acknowledged && !isHeld(workload);
    if (!workload || withdrawn || bypassed || tooLate) this.abort = undefined;
  }
}
