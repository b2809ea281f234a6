import { isWithin, matchesOf } from './matches.js';
import { canaryShareOf, isLive, podCount, tagOf } from './true-state.js';

/** How long an abort may go unheeded: more than the latest cache, a restart and the proxy's delay together. */
const ABORT_MS = 10_000;
/** The waits of a release that is going forward. Any other may be part of an abort, and is for promise 5 to judge. */
const FORWARD_WAITS = new Set([
  undefined,
  'Approval',
  'TimedPause',
  'Paused',
  'CanaryPods',
  'Analysis',
  'AnalysisDelay',
]);

const NO_TRAFFIC = { weight: 0, matches: [] };
const ALL_TRAFFIC = { weight: 100, mirror: 100, matches: [] };

/** Promise 2: a new revision gets no more pods, weight or matches than its step allows, and none after an abort. */
export class NoExposure {
  mostReplicas = 0;

  constructor(run, { state, allowance }, fail) {
    Object.assign(this, { run, state, allowance, fail });
  }

  get excused() {
    return this.run.now <= this.allowance.exposureUntil;
  }

  checkState() {
    const { state, allowance } = this;
    this.mostReplicas = Math.max(this.mostReplicas, state.replicas);
    // An abort is followed during an excuse too, or what was found before it would be taken to have outlasted it.
    if (allowance.abort) this.checkAbort(allowance.abort);
    if (this.excused) return;
    // Permits only grow, so what was within them stays so until one of these changes.
    const inputs = [
      state.deliveries,
      state.pods,
      state.strategy,
      state.replicas,
      allowance.permits.size,
      allowance.stableWasDown,
    ];
    if (inputs.every((each, index) => each === this.checked?.[index])) return;
    this.checked = inputs;
    for (const [tag, step] of allowance.permits) {
      if (step === Infinity) continue;
      const steps = state.strategy.steps.slice(0, step);
      const pods = Math.max(...steps.map(({ replicas }) => podCount(replicas, this.mostReplicas)));
      const excess = this.excessPods(tag, pods) ?? this.excessTraffic(tag, this.trafficOf(steps));
      if (excess) this.fail(excess);
    }
  }

  /** At a pause, nothing of another step's traffic may be left. */
  checkSettled() {
    const { run, state, allowance } = this;
    if (this.excused) return;
    if (allowance.abort) this.checkAbort(allowance.abort, true);
    const { waitingFor, currentStepIndex: step } = run.status ?? {};
    if (waitingFor?.reason !== 'Approval') return;
    const excess = this.excessTraffic(allowance.tag, this.trafficOf(state.strategy.steps.slice(step - 1, step)));
    if (excess) this.fail(`at the pause of step ${step}, ${excess}`);
  }

  checkAbort(abort, settled = false) {
    const { run } = this;
    // Nothing happens between two checks, so what the last one found has lasted until now.
    const overdue = run.now - abort.since > ABORT_MS ? abort.excess : undefined;
    const reason = run.status?.waitingFor?.reason;
    if (abort.underWay) abort.since = run.now;
    abort.underWay = !FORWARD_WAITS.has(reason);
    abort.excess = abort.underWay && !abort.finished ? undefined : this.excessAfterAbort(abort.tag);
    const excess = overdue ?? (settled || abort.finished ? abort.excess : undefined);
    if (excess && !this.excused) this.fail(`after its abort, ${excess}`);
  }

  /** Where only a revert brings the old pods back, the new ones stay. They get no traffic while an old one is left. */
  excessAfterAbort(tag) {
    const { run, state } = this;
    const { kind, status } = run.get('workload');
    const podsStay =
      kind === 'DaemonSet' || (kind === 'StatefulSet' && status.currentRevision === status.updateRevision);
    if (!podsStay) return this.excessPods(tag, 0) ?? this.excessTraffic(tag, NO_TRAFFIC);
    const avoidable = state.strategy.trafficRoutings && run.tags().some((each) => each !== tag);
    return avoidable ? this.excessTraffic(tag, NO_TRAFFIC) : undefined;
  }

  excessPods(tag, allowed) {
    const pods = this.state.pods.filter((pod) => isLive(pod) && tagOf(pod) === tag).length;
    return pods > allowed ? `${tag} has ${pods} pods, and ${allowed} are allowed` : undefined;
  }

  /** The most that any of these steps allows. */
  trafficOf(steps) {
    const { run, state, allowance } = this;
    const shared = state.find('TrafficRouting/web')?.spec.strategy;
    if (shared) return { weight: shared.matches ? 0 : shared.weight, matches: shared.matches ?? [], shared: true };
    const splitsByPods = ({ traffic, matches, mirror, replicas }) =>
      (!traffic && !matches && !mirror) ||
      (run.options.replacesPods && podCount(replicas, state.replicas) === state.replicas);
    // A DaemonSet starts only its present template, so once its last stable pod has gone, nothing else can ever serve.
    const stableLost = run.options.newPodsStay && !run.tags().some((tag) => allowance.permits.get(tag) === Infinity);
    if (!state.strategy.trafficRoutings || stableLost || allowance.stableWasDown || steps.some(splitsByPods))
      return ALL_TRAFFIC;
    return {
      weight: Math.max(...steps.map(({ traffic = '0%', matches }) => (matches ? 0 : parseInt(traffic)))),
      mirror: Math.max(...steps.map(({ mirror = '0%' }) => parseInt(mirror))),
      matches: steps.flatMap(({ matches }) => matches ?? []),
    };
  }

  excessCopies(tag, allowed) {
    const shares = new Map();
    for (const { rule, pod, fraction } of this.run.simulator.proxy.copies())
      if (tagOf(pod) === tag) shares.set(rule, (shares.get(rule) ?? 0) + 100 * fraction);
    const most = Math.max(0, ...shares.values());
    return most > allowed + 1e-6
      ? `${tag} gets copies of ${most}% of the requests, and ${allowed}% are allowed`
      : undefined;
  }

  /** Whether only browsers that have reached this very revision fit the match. */
  isSticky(tag, { headers = [] }) {
    const cookie = this.state.strategy.trafficRoutings?.find(({ sticky }) => sticky)?.sticky.cookie;
    const wanted = `)?${cookie}=sluice-${this.run.revisionOf(`web:${tag}`)}-`;
    return headers.some(({ name, value }) => name.toLowerCase() === 'cookie' && value?.includes(wanted));
  }

  /** A rule may give the revision more than the weight only if every request that it takes fits an allowed match. */
  excessTraffic(tag, { weight, matches, mirror = 0, shared }) {
    const shares = new Map();
    for (const { rule, pod, fraction } of this.state.deliveries) {
      if (!pod || tagOf(pod) !== tag) continue;
      // A TrafficRouting pins no Service, so it answers only for what it sends to the canary.
      shares.set(rule, shared ? 100 * canaryShareOf(rule) : (shares.get(rule) ?? 0) + 100 * fraction);
    }
    for (const [rule, share] of shares) {
      if (share <= weight + 1e-6) continue;
      const stray = matchesOf(rule, this.run.simulator.proxy.view).find(
        (match) => !matches.some((allowed) => isWithin(match, allowed)) && !(weight > 0 && this.isSticky(tag, match)),
      );
      if (stray)
        return `${tag} gets ${share}% of the requests that fit ${JSON.stringify(stray)}, and ${weight}% are allowed`;
    }
    return this.excessCopies(tag, mirror);
  }
}
