import type { Answer, ExternalCall } from '../release/external-calls.js';

/** One Rollout's probes that this process has started. A new process just asks again. */
export class PendingCalls {
  readonly answers = new Map<string, Answer>();
  private readonly started = new Map<string, ExternalCall>();

  /** Starts those that are new. */
  start(
    probes: ReadonlyMap<string, ExternalCall>,
    ask: (probe: ExternalCall, onAnswer: (answer: Answer) => void) => void,
  ): void {
    for (const [id, probe] of probes) {
      if (this.started.has(id)) continue;
      this.started.set(id, probe);
      ask(probe, (answer) => {
        if (this.started.get(id) === probe) this.answers.set(id, answer);
      });
    }
  }

  keepOnly(probes: ReadonlyMap<string, ExternalCall>): void {
    for (const id of this.started.keys()) {
      if (probes.has(id)) continue;
      this.started.delete(id);
      this.answers.delete(id);
    }
  }
}
