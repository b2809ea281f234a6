import { removesCanary } from './true-state.js';

/** A release that took no step has recorded no hash, and then any pin counts. */
const isPinnedTo = (hash, service) =>
  ['pod-template-hash', 'controller-revision-hash']
    .map((key) => service?.spec.selector?.[key])
    .some((pin) => pin !== undefined && pin === (hash ?? pin));

/** Promise 3: no grace period is cut short. */
export class GracePeriods {
  /** The value of each fact, and the true time of its last change. */
  facts = new Map();

  constructor(run, { state }, fail) {
    Object.assign(this, { run, state, fail });
  }

  /** For how long a fact has had its present value. */
  age(name) {
    return this.run.now - this.facts.get(name).since;
  }

  checkState() {
    const { run, state, facts } = this;
    if (this.version === state.catchUp()) return;
    this.version = state.catchUp();
    const values = {
      [`${run.types.route.kind}/web`]: state.canaryShares.join(),
      'Service/web': Object.values(run.get('service')?.spec.selector ?? {}).join(),
      canaryHasTraffic: state.canaryShare > 0,
      canaryHasEndpoints: state.readyCanaryEndpoints > 0,
    };
    for (const [name, value] of Object.entries(values)) {
      const known = facts.get(name);
      if (known?.value !== value) facts.set(name, { value, since: known ? run.now : -Infinity });
    }
  }

  checkWrite(change) {
    const { write, before, after, shareBefore } = change;
    if (!write.name.name.startsWith('web')) return;
    this.checkState();
    const {
      run,
      state: { graceMs },
    } = this;
    const { canaryShare } = this.state;
    if (shareBefore === 0 && canaryShare > 0 && this.age('canaryHasEndpoints') < graceMs)
      this.fail('the canary got traffic within a grace period of getting endpoints');
    if (canaryShare === 0 && removesCanary(change) && this.age('canaryHasTraffic') < graceMs)
      this.fail(`the canary ${write.type.kind} went within a grace period of its traffic`);
    const isWorkload = write.type.kind === run.types.workload.kind && write.name.name === 'web';
    const resumed = isWorkload && before?.spec.paused && !after.spec.paused;
    const promoted = resumed && run.status?.position?.exit === 'Success';
    if (
      promoted &&
      (isPinnedTo(run.status.position.stableRevision, run.get('service')) || this.age('Service/web') < graceMs)
    )
      this.fail('the workload was promoted within a grace period of the stable Service being pinned to the old pods');
    if (write.patch?.subresource) this.checkCompletions(before, after);
  }

  checkCompletions(before, after) {
    const {
      run,
      state: { graceMs },
    } = this;
    for (const { resource, action, completed } of after?.status?.graceExpectations ?? []) {
      const earlier = before.status?.graceExpectations?.find((entry) => entry.resource === resource);
      if (!completed || !this.facts.has(resource) || (earlier?.completed && earlier.action === action)) continue;
      if (this.age(resource) < graceMs)
        this.fail(`"${action}" on ${resource} completed ${this.age(resource)} ms after it changed`);
      if (earlier && run.now - run.processStartedAt < graceMs)
        this.fail(`"${action}" on ${resource} was not restarted in full`);
    }
  }
}
