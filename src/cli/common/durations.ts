import { Duration } from 'luxon';

/** Formats a duration in its two largest units, as in "3m20s". */
export function span(ms: number): string {
  const { days, hours, minutes, seconds } = Duration.fromObject({
    seconds: Math.max(0, Math.floor(ms / 1000)),
  }).shiftTo('days', 'hours', 'minutes', 'seconds');
  const parts = Object.entries({ d: days, h: hours, m: minutes, s: seconds });
  const first = parts.findIndex(([, count]) => count > 0);
  if (first < 0) return '0s';
  return parts
    .slice(first, first + 2)
    .map(([unit, count]) => (count > 0 ? `${count}${unit}` : ''))
    .join('');
}

export function since(time: string, now: number): string {
  return span(now - Date.parse(time));
}

/** Shows the time left if the wait has a known end, and otherwise how long it has lasted. */
export function waitTime(wait: { since: string; until?: string }, now: number): string {
  return wait.until ? `${span(Date.parse(wait.until) - now + 999)} left` : `for ${since(wait.since, now)}`;
}
