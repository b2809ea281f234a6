import { Duration } from 'luxon';

/** Formats a duration in its two largest units, as in "3m20s". */
export function span(ms: number): string {
  const parts = Duration.fromMillis(Math.max(0, ms), { locale: 'en' }).toFormat("d'd' h'h' m'm' s's'").split(' ');
  const isNonZero = (part: string): boolean => !part.startsWith('0');
  const first = parts.findIndex(isNonZero);
  const largest = first < 0 ? [] : parts.slice(first, first + 2);
  return largest.filter(isNonZero).join('') || '0s';
}

export function since(time: string, now: number): string {
  return span(now - Date.parse(time));
}

/** Shows the time left if the wait has a known end, and otherwise how long it has lasted. */
export function waitTime(wait: { since: string; until?: string }, now: number): string {
  return wait.until ? `${span(Date.parse(wait.until) - now + 999)} left` : `for ${since(wait.since, now)}`;
}
