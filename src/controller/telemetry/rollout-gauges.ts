import type { CheckStatus, Counts } from '../../core/api/analysis.js';
import { exitName, releaseOf } from '../../core/api/position.js';
import { hasBeenAborted, running, stepPositionOf, type Release } from '../../core/api/release.js';
import { stepsOf, subStatusOf, type Rollout } from '../../core/api/rollout.js';
import type { RolloutStatus } from '../../core/api/status.js';
import { stalledReason } from '../../core/effects/conditions.js';
import type { MetricFactory, Series } from './metric-factory.js';

interface Gauge<Subject> {
  help: string;
  labels?: string[];
  series: (subject: Subject, rollout: Rollout) => Series[];
}

function seconds(timestamp: string): number {
  return Date.parse(timestamp) / 1000;
}

/** The gauges of a release read 0 while none runs. */
function ofRelease(value: (release: Release, rollout: Rollout) => number | undefined): Gauge<RolloutStatus>['series'] {
  return (_, rollout) => {
    const release = running(releaseOf(rollout));
    return [[release ? value(release, rollout) : 0]];
  };
}

function finalising({ canaryStatus, blueGreenStatus }: RolloutStatus, rollout: Rollout): Series[] {
  const release = releaseOf(rollout);
  const exit = exitName(release);
  if (exit === undefined || hasBeenAborted(release)) return [];
  return [[1, exit, (canaryStatus ?? blueGreenStatus)?.finalisingStep]];
}

function errorRatio(counts: Counts | undefined): number | undefined {
  return counts?.requests ? counts.errors / counts.requests : undefined;
}

const ROLLOUT_GAUGES: Record<string, Gauge<RolloutStatus>> = {
  phase: { help: '1 for the phase that the Rollout is in.', labels: ['phase'], series: ({ phase }) => [[1, phase]] },
  step: {
    help: 'The step of the running release, from 1; 0 if none runs.',
    series: ofRelease((release) => stepPositionOf(release).step),
  },
  steps: { help: 'The number of steps in the strategy.', series: (_, rollout) => [[stepsOf(rollout).length]] },
  canary_weight_percent: {
    help: "The canary's share of traffic, read back from the route.",
    series: ({ canaryWeight }) => [[canaryWeight]],
  },
  canary_replicas: {
    help: 'Pods of the revision being released.',
    series: ofRelease((_, rollout) => subStatusOf(rollout)?.canaryReplicas),
  },
  canary_ready_replicas: {
    help: 'Ready pods of the revision being released.',
    series: ofRelease((_, rollout) => subStatusOf(rollout)?.canaryReadyReplicas),
  },
  finalising: { help: '1 while a release is taking an exit.', labels: ['exit', 'step'], series: finalising },
  stalled: {
    help: '1 while the Stalled condition holds.',
    labels: ['reason'],
    series: ({ conditions }) => (stalledReason(conditions) === undefined ? [] : [[1, stalledReason(conditions)]]),
  },
  waiting_since_timestamp_seconds: {
    help: 'When the present wait began.',
    labels: ['reason', 'kind'],
    series: ({ waitingFor: wait }) => (wait ? [[seconds(wait.since), wait.reason, wait.resource.split('/')[0]]] : []),
  },
  last_release_duration_seconds: {
    help: 'How long the last release that ended took.',
    labels: ['outcome'],
    series: ({ history: [last] = [] }) =>
      last ? [[seconds(last.endedAt) - seconds(last.startedAt), last.outcome]] : [],
  },
};

const CHECK_GAUGES: Record<string, Gauge<CheckStatus>> = {
  verdict: {
    help: "1 for a check's verdict and its latest measurement.",
    labels: ['verdict', 'measurement'],
    series: ({ verdict, measurement = 'None' }) => [[1, verdict, measurement]],
  },
  dry_run: {
    help: '1 for a check whose verdict has no effect.',
    series: ({ dryRun }) => (dryRun ? [[1]] : []),
  },
  value: {
    help: "A check's latest value; for a comparison, the evidence that the canary is worse.",
    series: ({ value }) => [[value]],
  },
  threshold: {
    help: "The bounds on a check's value.",
    labels: ['bound'],
    series: ({ threshold }) => (['min', 'max'] as const).map((bound) => [threshold[bound], bound]),
  },
  error_ratio: {
    help: "The share of a side's requests that failed in this step.",
    labels: ['side'],
    series: (check) => (['canary', 'stable'] as const).map((side) => [errorRatio(check[side]), side]),
  },
};

function withLabels(first: (string | undefined)[], series: Series[]): Series[] {
  return series.map(([value, ...labels]) => [value, ...first, ...labels]);
}

/** Read from status at each scrape, so every replica has them and they go with their Rollout. */
export function addRolloutGauges(factory: MetricFactory, rollouts: () => Rollout[]): void {
  const add = (name: string, { help, labels = [], series }: Gauge<RolloutStatus>): void => {
    const seriesOf = (rollout: Rollout): Series[] => {
      const { status, metadata } = rollout;
      return status ? withLabels([metadata.namespace, metadata.name], series(status, rollout)) : [];
    };
    factory.gauge(`rollout_${name}`, help, ['namespace', 'rollout', ...labels], () => rollouts().flatMap(seriesOf));
  };
  for (const [name, gauge] of Object.entries(ROLLOUT_GAUGES)) add(name, gauge);
  for (const [name, { help, labels = [], series }] of Object.entries(CHECK_GAUGES)) {
    const ofEveryCheck = ({ analysis }: RolloutStatus, rollout: Rollout): Series[] =>
      (analysis?.checks ?? []).flatMap((check) => withLabels([check.name], series(check, rollout)));
    add(`check_${name}`, { help, labels: ['check', ...labels], series: ofEveryCheck });
  }
}
