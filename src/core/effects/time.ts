import type { DateTime, Duration } from 'luxon';

export interface Time {
  /** For what people and other processes read. It can jump. */
  wall: DateTime;
  /** For measuring periods. It means nothing to another process. */
  uptime: Duration;
}

export function timestamp(time: DateTime): string {
  return time.toJSDate().toISOString();
}

export function soonest(wakeUps: (Duration | undefined)[]): Duration | undefined {
  return wakeUps.filter((each) => each !== undefined).sort((a, b) => a.toMillis() - b.toMillis())[0];
}
