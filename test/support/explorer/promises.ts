import { Allowance } from './promises/allowance.js';
import { GracePeriods } from './promises/grace-periods.js';
import { NoExposure } from './promises/no-exposure.js';
import { NoRequestLost } from './promises/no-request-lost.js';
import { OnlyOurChanges } from './promises/only-our-changes.js';
import { checkQuietAtRest } from './promises/quiet-at-rest.js';
import { TrueState } from './promises/true-state.js';
import { WaitsExplained } from './promises/waits-explained.js';

export { tagOf } from './promises/true-state.js';

const ORACLES = new Map([
  [1, NoRequestLost],
  [2, NoExposure],
  [3, GracePeriods],
  [4, OnlyOurChanges],
  [5, WaitsExplained],
]);

/**
 * The oracles, one for each promise. They judge from the cluster's true state, from what the user has allowed, and from
 * public status. They share no logic with the controller.
 */
export class Promises {
  broken = [];

  constructor(run, oracles = ORACLES) {
    this.run = run;
    this.state = new TrueState(run);
    this.allowance = new Allowance(run, this.state);
    this.oracles = [...oracles].map(
      ([promise, Oracle]) => new Oracle(run, this, (detail) => this.fail(promise, detail)),
    );
  }

  fail(promise, detail) {
    if (!this.broken.some((each) => each.promise === promise))
      this.broken.push({ promise, detail: `at ${this.run.now} ms: ${detail}` });
  }

  permitStep(step) {
    this.allowance.permitStep(step);
  }

  permitAll() {
    this.allowance.permitAll();
  }

  /** The user has broken something, so that requests fail for `ms` whatever the controller does. */
  expectLoss(ms = Infinity) {
    this.allowance.lossUntil = this.run.now + ms;
  }

  /** The user has sent traffic or pods the wrong way for `ms`. */
  expectExposure(ms) {
    this.allowance.exposureUntil = this.run.now + ms;
  }

  /** For whenever anything may have changed. */
  checkState() {
    this.allowance.followAbort();
    this.allowance.followWorkload();
    for (const oracle of this.oracles) oracle.checkState?.();
  }

  /** For just before a write of the controller's. Returns the check to call once the write is made. */
  watchWrite(write) {
    const { state } = this;
    this.allowance.followAbort();
    const [before, shareBefore] = [state.store.get(write.type, write.name), state.canaryShare];
    return () => {
      const after = state.store.get(write.type, write.name);
      this.allowance.followAbort(true);
      for (const oracle of this.oracles) oracle.checkWrite?.({ write, before, after, shareBefore });
      this.checkState();
    };
  }

  /** For when nothing is left to happen. What is wrong now stays wrong, so no delay excuses it. */
  checkSettled() {
    this.checkState();
    for (const oracle of this.oracles) oracle.checkSettled?.();
  }

  /** For the end of a scenario. */
  checkRest() {
    return checkQuietAtRest(this.run, (detail) => this.fail(6, detail));
  }
}
