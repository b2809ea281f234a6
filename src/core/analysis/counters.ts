/**
 * What some counters gained in (start, end], in seconds since the epoch. A gain belongs to the sample that shows it, so
 * adjacent windows share none. A counter that falls was reset, and one with no earlier sample was created at its first
 * event.
 */
export class Increase {
  total = 0;
  private last = { series: -1, value: 0 };
  private seenBefore = false;

  constructor(
    private readonly start: number,
    private readonly end: number,
  ) {}

  get isEmpty(): boolean {
    return this.last.series < 0;
  }

  /** Whether every counter first shows after `start`. Then scraping may only just have begun, long after counting did. */
  get allNew(): boolean {
    return this.last.series >= 0 && !this.seenBefore;
  }

  /** Takes the raw samples in order, one series after another. */
  add(series: number, time: number, value: number): void {
    const before = series === this.last.series ? this.last.value : 0;
    if (time <= this.start) this.seenBefore = true;
    else if (time <= this.end) this.total += value >= before ? value - before : value;
    this.last = { series, value };
  }
}
