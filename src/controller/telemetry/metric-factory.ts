import { Counter, Gauge, Histogram, Registry } from 'prom-client';

export const PREFIX = 'sluice_';

/** Makes metrics in a registry of its own, under our prefix. */
export class MetricFactory {
  readonly registry = new Registry();

  counter<Label extends string>(name: string, help: string, labelNames: Label[] = []): Counter<Label> {
    return new Counter({ name: PREFIX + name, help, labelNames, registers: [this.registry] });
  }

  histogram<Label extends string>(
    name: string,
    help: string,
    buckets: number[],
    labelNames: Label[] = [],
  ): Histogram<Label> {
    return new Histogram({ name: PREFIX + name, help, buckets, labelNames, registers: [this.registry] });
  }

  /** Its series are whatever `read` yields at each scrape, so a series disappears with the object that it is about. */
  gauge(name: string, help: string, labelNames: string[], read: () => [Record<string, string>, number][]): void {
    new Gauge({
      name: PREFIX + name,
      help,
      labelNames,
      registers: [this.registry],
      collect() {
        this.reset();
        for (const [labels, value] of read()) this.set(labels, value);
      },
    });
  }
}
