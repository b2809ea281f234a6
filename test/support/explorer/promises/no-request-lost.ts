import { podCount, removesCanary } from './true-state.js';

/** Promise 1: no request is lost, and no side gets traffic that it has no pod for. */
export class NoRequestLost {
  constructor(run, { state, allowance }, fail) {
    Object.assign(this, { run, state, allowance, fail });
  }

  checkState() {
    if (this.run.now <= this.allowance.lossUntil) return;
    const lost = this.state.deliveries.find(({ cause }) => cause);
    if (lost) this.fail(`requests are lost: ${lost.cause}`);
  }

  checkWrite(change) {
    const { write, shareBefore } = change;
    if (!write.name.name.startsWith('web')) return;
    const { canaryShare } = this.state;
    if (canaryShare > shareBefore) this.checkEndpoints();
    if (canaryShare > 0 && removesCanary(change)) this.fail(`the canary ${write.type.kind} went while it had traffic`);
  }

  checkEndpoints() {
    const { position } = this.run.status ?? {};
    if (position?.state !== 'StepTrafficRouting') return;
    const { strategy, replicas, readyCanaryEndpoints: ready } = this.state;
    const pods = podCount(strategy.steps[position.step - 1].replicas, replicas);
    const tolerated = podCount(strategy.failureThreshold ?? 0, replicas);
    const needed = Math.max(1, Math.min(pods, this.run.options.replacesPods ? replicas - 1 : Infinity) - tolerated);
    if (ready < needed) this.fail(`the canary got weight with ${ready} of ${needed} endpoints`);
  }
}
