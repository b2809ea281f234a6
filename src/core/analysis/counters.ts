/** One counter's raw samples in order, each as seconds since the epoch and a value. */
export type Series = [time: number, value: number][];

/**
 * What the counters gained in (start, end]. A gain belongs to the sample that shows it, so adjacent windows share
 * none. A counter that falls was reset, and one with no earlier sample was created at its first event.
 */
export function increase(counters: Series[], start: number, end: number): number {
  let total = 0;
  for (const samples of counters) {
    let last = 0;
    for (const [time, value] of samples) {
      if (time > start && time <= end) total += value >= last ? value - last : value;
      last = value;
    }
  }
  return total;
}

/** Whether every counter first shows after `start`. Then scraping may only just have begun, long after counting did. */
export function allNew(counters: Series[], start: number): boolean {
  return counters.length > 0 && counters.every((samples) => samples.every(([time]) => time > start));
}
