import type { Duration } from 'luxon';
import { soonest } from '../effects/time.js';
import type { Answer, ExternalCall } from '../release/external-calls.js';
import type { Clock } from './ports.js';

type Calls = ReadonlyMap<string, ExternalCall>;

interface Started {
  /** The hook's name, if the call is to one. */
  hook: string | undefined;
  /** On this process's clock. */
  expiresAt?: Duration;
}

/** One object's external calls that this process has started, and their answers. A new process just asks again. */
export class PendingCalls {
  readonly answers = new Map<string, Answer>();
  private readonly started = new Map<string, Started>();

  constructor(
    private readonly clock: Clock,
    private readonly send: (call: ExternalCall, onAnswer: (answer: Answer) => void) => void,
    /** Has the object reconciled again. */
    private readonly wake: () => void,
  ) {}

  /** The time until the first answer expires. */
  get wakeIn(): Duration | undefined {
    return soonest([...this.started.values()].map(({ expiresAt }) => expiresAt?.minus(this.clock.now().uptime)));
  }

  /** Starts those that are new. A hook waits until no other is in flight, so that receivers see the calls in order. */
  start(calls: Calls): void {
    for (const [id, call] of calls) {
      const hook = call.kind === 'hook' ? call.hook.name : undefined;
      if (this.started.has(id) || (hook !== undefined && this.hookInFlight)) continue;
      if (hook !== undefined) this.forget((_id, earlier) => earlier.hook === hook);
      const started: Started = { hook };
      this.started.set(id, started);
      this.send(call, (answer) => {
        if (this.started.get(id) !== started) return;
        this.answers.set(id, answer);
        if (answer.kind === 'script') started.expiresAt = answer.expiresIn?.plus(this.clock.now().uptime);
        this.wake();
      });
    }
  }

  /** A hook's last call is kept even if nothing asks for it now, because forgetting it would send it twice. */
  keepOnly(calls: Calls): void {
    this.forget((id, { hook }) => hook === undefined && !calls.has(id));
  }

  forgetExpired(): void {
    this.forget((_id, { expiresAt }) => expiresAt !== undefined && expiresAt <= this.clock.now().uptime);
  }

  private get hookInFlight(): boolean {
    return [...this.started].some(([id, { hook }]) => hook !== undefined && !this.answers.has(id));
  }

  private forget(matches: (id: string, started: Started) => boolean): void {
    for (const [id, started] of this.started) {
      if (!matches(id, started)) continue;
      this.started.delete(id);
      this.answers.delete(id);
    }
  }
}
