import { DateTime, Duration, FixedOffsetZone } from 'luxon';
import type { Time } from '../core/effects/time.js';
import type { Clock } from '../core/reconcile/ports.js';

const EPOCH = Date.UTC(2030, 0, 1);
const UTC = { zone: FixedOffsetZone.utcInstance };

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
    // A reconcile asks many times at one instant, and Luxon's objects are costly to make.
    let last: { elapsed: number; skew: number; time: Time } | undefined;
    const now = (): Time => {
      const { elapsed, skew } = this;
      if (last?.elapsed !== elapsed || last.skew !== skew) {
        const wall = DateTime.fromMillis(EPOCH + elapsed + skew, UTC);
        last = { elapsed, skew, time: { wall, uptime: Duration.fromMillis(elapsed - started) } };
      }
      return last.time;
    };
    return { now };
  }
}
