/** The values that a fact has had for as long as the controller's cache of Rollouts is late. */
export class Recent {
  entries = [];

  constructor(run) {
    this.run = run;
  }

  /** Takes the present value, and returns every one that the controller may still go by. */
  with(value) {
    const { now, rolloutLagMs } = this.run;
    if (!rolloutLagMs) return [value];
    const last = this.entries.at(-1);
    if (last && last.value !== value) last.until = now;
    if (!last || last.value !== value) this.entries.push({ value, until: Infinity });
    this.entries = this.entries.filter(({ until }) => until + rolloutLagMs >= now);
    return this.entries.map((each) => each.value);
  }
}
