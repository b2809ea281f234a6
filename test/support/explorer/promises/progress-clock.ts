/** How long one object has waited on others since its last real progress, in true time. */
export class ProgressClock {
  spentMs = 0;
  /** For how long planned waits have stopped the clock. */
  stoppedMs = 0;
  /** The highest count of each wait in this part of the work. */
  best = new Map();

  /** Counts the time since the last call towards the wait that stood then. */
  advance(now, deadlineMs) {
    const elapsed = now - (this.at ?? now);
    this.at = now;
    if (this.running) [this.spentMs, this.stoppedMs] = [this.spentMs + elapsed, 0];
    else this.stoppedMs += elapsed;
    // After a whole deadline without trouble, earlier trouble is forgotten.
    if (this.stoppedMs >= deadlineMs) this.forget();
  }

  /** Progress is a new part of the work, a wait that this part has not had before, or a new highest count. */
  observe(part, wait) {
    if (part !== this.part) this.forget();
    this.part = part;
    this.running = wait !== undefined && !wait.planned;
    if (!wait || this.best.get(wait.key) >= wait.count) return;
    this.best.set(wait.key, wait.count);
    this.spentMs = 0;
  }

  forget() {
    this.spentMs = 0;
    this.best.clear();
  }
}
