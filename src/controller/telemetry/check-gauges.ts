import type { CheckStatus } from '../../core/api/analysis.js';
import type { Rollout } from '../../core/api/rollout.js';
import type { MetricFactory } from './metric-factory.js';

interface CheckGauge {
  help: string;
  labels: string[];
  /** One entry for each series: its value, or undefined to leave it out, and then the values of `labels`. */
  series: (check: CheckStatus) => [number | undefined, ...string[]][];
}

const GAUGES: Record<string, CheckGauge> = {
  verdict: {
    help: "1 for a check's verdict and its latest measurement.",
    labels: ['verdict', 'measurement'],
    series: ({ verdict, measurement = 'None' }) => [[1, verdict, measurement]],
  },
  value: {
    help: "A check's latest value; for a comparison, the evidence that the canary is worse.",
    labels: [],
    series: ({ value }) => [[value]],
  },
  threshold: {
    help: "The bounds on a check's value.",
    labels: ['bound'],
    series: ({ threshold: { min, max } }) => [
      [min, 'min'],
      [max, 'max'],
    ],
  },
  error_ratio: {
    help: "The share of a side's requests that failed in this step.",
    labels: ['side'],
    series: (check) =>
      (['canary', 'stable'] as const).map((side) => [
        check[side]?.requests ? check[side].errors / check[side].requests : undefined,
        side,
      ]),
  },
};

/** Read from status at each scrape, like the Rollout's other gauges. */
export function addCheckGauges(factory: MetricFactory, rollouts: () => Rollout[]): void {
  for (const [name, { help, labels, series }] of Object.entries(GAUGES)) {
    const names = ['namespace', 'rollout', 'check', ...labels];
    const seriesOf = ({ metadata, status }: Rollout): [Record<string, string>, number][] =>
      (status?.analysis?.checks ?? []).flatMap((check) =>
        series(check).flatMap(([value, ...own]): [Record<string, string>, number][] => {
          const values = [metadata.namespace, metadata.name, check.name, ...own];
          const labelled = Object.fromEntries(names.map((label, index) => [label, values[index] ?? '']));
          return value === undefined ? [] : [[labelled, value]];
        }),
      );
    factory.gauge(`rollout_check_${name}`, help, names, () => rollouts().flatMap(seriesOf));
  }
}
