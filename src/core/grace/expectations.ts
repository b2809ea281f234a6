import type { DateTime, Duration } from 'luxon';
import type { GraceEntry } from '../api/status.js';
import { timestamp, type Time } from '../effects/time.js';

/** What one process has seen of an incomplete entry. It is never stored, so a new process waits in full. */
export interface Timer {
  /** When the resource was first seen in the wanted state, and at which generation. */
  readonly seenAt: Duration;
  readonly generation: number;
  /** When the evidence began to hold. */
  readonly periodStart?: Time;
}

export type Timers = ReadonlyMap<string, Timer>;

export type Satisfaction = { satisfied: true } | { satisfied: false; remaining: Duration; until: DateTime };

/**
 * When each action last modified each resource, and whether its grace period has run. A resource has one entry:
 * a new action makes the earlier one irrelevant.
 */
export class GraceExpectations {
  private readonly byResource: Map<string, GraceEntry>;
  private readonly kept = new Map<string, Timer>();

  constructor(
    entries: GraceEntry[],
    private readonly earlier: Timers,
    private readonly time: Time,
  ) {
    this.byResource = new Map(entries.map((entry) => [entry.resource, entry]));
  }

  get entries(): GraceEntry[] {
    return [...this.byResource.values()];
  }

  /** Only the timers looked at since construction: evidence that nobody watched may have lapsed. */
  get timers(): Timers {
    return this.kept;
  }

  entry(resource: string): GraceEntry | undefined {
    return this.byResource.get(resource);
  }

  timer(resource: string): Timer | undefined {
    return this.kept.get(resource) ?? this.earlier.get(resource);
  }

  /** Records that `action` modifies `resource` now. Store this before making the write. */
  expect(resource: string, action: string): void {
    this.byResource.set(resource, { resource, action, lastModified: timestamp(this.time.wall) });
  }

  /** Keeps the timer for the next decision. */
  track(resource: string, timer: Timer): void {
    this.kept.set(resource, timer);
  }

  /** Whether `period` has passed since the evidence for `action` began to hold, and if not, the time left. */
  satisfied(resource: string, action: string, period: Duration): Satisfaction {
    const entry = this.entry(resource);
    if (entry?.action === action && entry.completed) return { satisfied: true };
    const start = entry?.action === action ? this.kept.get(resource)?.periodStart : undefined;
    const remaining = start ? period.minus(this.time.uptime.minus(start.uptime)) : period;
    if (start && remaining.toMillis() <= 0) return { satisfied: true };
    return { satisfied: false, remaining, until: (start ?? this.time).wall.plus(period) };
  }

  /** Records that the period has run, so that no later process repeats it. */
  observe(resource: string): void {
    this.mark(resource, true);
    this.kept.delete(resource);
  }

  /** Makes a completed entry wait again. */
  reopen(resource: string): void {
    this.mark(resource, undefined);
  }

  /** Takes over an entry from elsewhere, as incomplete. */
  restart(entry: GraceEntry): void {
    this.byResource.set(entry.resource, { ...entry, completed: undefined });
  }

  forget(resource: string): void {
    this.byResource.delete(resource);
    this.kept.delete(resource);
  }

  private mark(resource: string, completed: true | undefined): void {
    const entry = this.entry(resource);
    if (entry) this.byResource.set(resource, { ...entry, completed });
  }
}
