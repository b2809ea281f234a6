/** Promise 1, for every member. */
export class NoMemberLosesRequests {
  constructor(run, _promises, fail) {
    Object.assign(this, { run, fail });
  }

  checkState() {
    const { run } = this;
    const lost = run.simulator.proxy
      .deliveries()
      .find(({ cause, route }) => cause && run.now > run[route.metadata.name].lossUntil);
    if (lost) this.fail(`requests to ${lost.route.metadata.name} are lost: ${lost.cause}`);
  }
}
