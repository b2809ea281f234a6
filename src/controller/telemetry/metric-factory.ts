import { Counter, Gauge, Histogram, Registry } from 'prom-client';

export const PREFIX = 'sluice_';

/** One series of a gauge: its value, or undefined to leave it out, and then the values of its labels. */
export type Series = [value: number | undefined, ...labels: (string | undefined)[]];

/** Makes metrics in a registry of its own, under our prefix. */
export class MetricFactory {
  readonly registry = new Registry();

  counter(name: string, help: string, ...labelNames: string[]): Counter {
    return new Counter({ name: PREFIX + name, help, labelNames, registers: [this.registry] });
  }

  histogram(name: string, help: string, buckets: number[], ...labelNames: string[]): Histogram {
    return new Histogram({ name: PREFIX + name, help, buckets, labelNames, registers: [this.registry] });
  }

  /** Its series are whatever `read` yields at each scrape, so a series disappears with the object that it is about. */
  gauge(name: string, help: string, labelNames: string[], read: () => Series[]): void {
    new Gauge({
      name: PREFIX + name,
      help,
      labelNames,
      registers: [this.registry],
      collect() {
        this.reset();
        for (const [value, ...labels] of read())
          if (value !== undefined) this.labels(...labels.map((label) => label ?? '')).set(value);
      },
    });
  }
}
