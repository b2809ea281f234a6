import { DateTime, Duration } from 'luxon';
import type { Clock } from '../core/reconcile/ports.js';

const EPOCH = Date.UTC(2030, 0, 1);

/** Time that passes only when the simulator says so. */
export class VirtualClock {
  /** True time, in ms. */
  elapsed = 0;
  /** How far the controller's wall clock is off, in ms. */
  skew = 0;

  timestamp(): string {
    return new Date(EPOCH + this.elapsed).toISOString();
  }

  elapsedAt(timestamp: string | undefined): number {
    return Date.parse(timestamp ?? '') - EPOCH;
  }

  /** The clock of a process that starts now. */
  forProcess(): Clock {
    const started = this.elapsed;
    return {
      now: () => ({
        wall: DateTime.fromMillis(EPOCH + this.elapsed + this.skew, { zone: 'utc' }),
        uptime: Duration.fromMillis(this.elapsed - started),
      }),
    };
  }
}
