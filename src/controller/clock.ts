import { DateTime, Duration, FixedOffsetZone } from 'luxon';
import type { Clock } from '../core/reconcile/ports.js';

export const SYSTEM_CLOCK: Clock = {
  now: () => ({
    wall: DateTime.fromMillis(Date.now(), { zone: FixedOffsetZone.utcInstance }),
    uptime: Duration.fromMillis(performance.now()),
  }),
};
