import { IANAZone } from 'luxon';
import { WEEKDAYS, type RolloutPolicy, type Window } from '../api/policy.js';

// All times are in ms. A window is open whenever a clock in its time zone reads a time within it.

const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;
const WEEK = 7 * DAY;
/** The epoch was a Thursday. */
const FIRST_MONDAY = 4 * DAY;
/** Windows of two policies that do not overlap within two weeks do so at most around a change of the clocks. */
const HORIZON = 2 * WEEK;

/** Since midnight. Undefined if the text is no time from 00:00 to 24:00. */
export function timeOfDay(text: string): number | undefined {
  const [, hours, minutes] = /^(\d{1,2}):([0-5]\d)$/.exec(text) ?? [];
  const time = (Number(hours) * 60 + Number(minutes)) * MINUTE;
  return time <= DAY ? time : undefined;
}

function modulo(value: number, divisor: number): number {
  return ((value % divisor) + divisor) % divisor;
}

/** How long a clock that reads `local` has to run until the window is open. */
function untilOpen({ days = [...WEEKDAYS], ...window }: Window, local: number): number {
  const [from = 0, to = 0] = [window.from, window.to].map(timeOfDay);
  const length = to > from ? to - from : to + DAY - from;
  const waits = days.map((day) => {
    const sinceOpening = modulo(local - FIRST_MONDAY - WEEKDAYS.indexOf(day) * DAY - from, WEEK);
    return sinceOpening < length ? 0 : WEEK - sinceOpening;
  });
  return Math.min(...waits);
}

/** The first moment up to `end` at which the zone's offset is no longer that of `start`. */
function offsetChange(zone: IANAZone, start: number, end: number): number {
  const offset = zone.offset(start);
  let [before, after] = [start, end];
  while (after - before > 1) {
    const middle = Math.floor((before + after) / 2);
    if (zone.offset(middle) === offset) before = middle;
    else after = middle;
  }
  return after;
}

/** The first moment from `now` on at which the window is open. */
function opensAt(window: Window, now: number): number {
  const zone = IANAZone.create(window.timeZone ?? 'UTC');
  const offset = zone.offset(now);
  const opening = now + untilOpen(window, now + offset * MINUTE);
  // If the clocks change first, they may skip the opening, or go back into the window.
  return zone.offset(opening) === offset ? opening : opensAt(window, offsetChange(zone, now, opening));
}

/** What keeps releases from advancing. */
export interface Closure {
  policy: string;
  /** Unset where it is the policy's windows. */
  freeze?: { reason?: string };
  until: number;
}

function closureAt(policies: RolloutPolicy[], time: number): Closure | undefined {
  for (const { metadata, spec } of policies) {
    const freeze = spec.freezes?.find(({ from, to }) => Date.parse(from) <= time && time < Date.parse(to));
    if (freeze) return { policy: metadata.name, freeze, until: Date.parse(freeze.to) };
  }
  for (const { metadata, spec } of policies) {
    const until = spec.windows?.length ? Math.min(...spec.windows.map((each) => opensAt(each, time))) : time;
    if (until > time) return { policy: metadata.name, until };
  }
  return undefined;
}

/**
 * What is closed now, for valid policies, with the time at which all of them are open. If `opens` is false, their
 * windows have been found not to overlap up to that time.
 */
export function closureOf(policies: RolloutPolicy[], now: number): (Closure & { opens: boolean }) | undefined {
  const first = closureAt(policies, now);
  if (!first) return undefined;
  let [last, horizon] = [first, now + HORIZON];
  while (last.freeze ?? last.until < horizon) {
    if (last.freeze) horizon = last.until + HORIZON;
    const next = closureAt(policies, last.until);
    if (!next) return { ...first, until: last.until, opens: true };
    last = next;
  }
  return { ...first, until: last.until, opens: false };
}

export function describeWindow({ days, from, to, timeZone = 'UTC' }: Window): string {
  return `${days?.join(', ') ?? 'every day'} ${from} to ${to} ${timeZone}`;
}
