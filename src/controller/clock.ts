import { DateTime, Duration } from 'luxon';
import type { Clock } from '../core/reconcile/ports.js';

export const SYSTEM_CLOCK: Clock = {
  now: () => ({ wall: DateTime.utc(), uptime: Duration.fromMillis(performance.now()) }),
};
