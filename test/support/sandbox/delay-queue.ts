/** Runs actions in order, each after a delay. A change of the delay also applies to the actions already queued. */
export class DelayQueue {
  readonly #waiting: { since: number; action: () => void }[] = [];
  #lagMs = 0;
  #timer: NodeJS.Timeout | undefined;

  setLag(ms: number): void {
    if (!(ms >= 0 && ms < 2 ** 31)) throw new RangeError(`${ms} ms is not a valid lag`);
    this.#lagMs = ms;
    this.#runDue();
  }

  push(action: () => void): void {
    this.#waiting.push({ since: performance.now(), action });
    this.#runDue();
  }

  #runDue(): void {
    clearTimeout(this.#timer);
    for (let next = this.#waiting[0]; next; next = this.#waiting[0]) {
      const remainingMs = next.since + this.#lagMs - performance.now();
      if (remainingMs > 0) {
        this.#timer = setTimeout(this.#runDue.bind(this), remainingMs).unref();
        return;
      }
      this.#waiting.shift();
      next.action();
    }
  }
}
