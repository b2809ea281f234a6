import { exitName, releaseOf } from '../../core/api/position.js';
import { hasBeenAborted, running, stepPositionOf, type Release, type ReleaseState } from '../../core/api/release.js';
import { stepsOf, type Rollout } from '../../core/api/rollout.js';
import type { RolloutStatus } from '../../core/api/status.js';
import { subStatusOf } from '../../core/api/sub-status.js';
import { stalledReason } from '../../core/effects/conditions.js';
import type { MetricFactory } from './metric-factory.js';

interface RolloutGauge {
  help: string;
  /** Undefined for no series. */
  value: (status: RolloutStatus, rollout: Rollout) => number | undefined;
  labels?: Record<string, (status: RolloutStatus, rollout: Rollout) => string | undefined>;
}

function seconds(timestamp: string): number {
  return Date.parse(timestamp) / 1000;
}

/** The gauges of a release read 0 while none runs. */
function ofRelease(value: (release: Release, rollout: Rollout) => number | undefined): RolloutGauge['value'] {
  return (_, rollout) => {
    const release = running(releaseOf(rollout));
    return release ? value(release, rollout) : 0;
  };
}

function isFinalising(release: ReleaseState): boolean {
  return exitName(release) !== undefined && !hasBeenAborted(release);
}

const GAUGES: Record<string, RolloutGauge> = {
  phase: { help: '1 for the phase that the Rollout is in.', value: () => 1, labels: { phase: ({ phase }) => phase } },
  step: {
    help: 'The step of the running release, from 1; 0 if none runs.',
    value: ofRelease((release) => stepPositionOf(release).step),
  },
  steps: { help: 'The number of steps in the strategy.', value: (_, rollout) => stepsOf(rollout).length },
  canary_weight_percent: {
    help: "The canary's share of traffic, read back from the route.",
    value: ({ canaryWeight }) => canaryWeight,
  },
  canary_replicas: {
    help: 'Pods of the revision being released.',
    value: ofRelease((_, rollout) => subStatusOf(rollout)?.canaryReplicas),
  },
  canary_ready_replicas: {
    help: 'Ready pods of the revision being released.',
    value: ofRelease((_, rollout) => subStatusOf(rollout)?.canaryReadyReplicas),
  },
  finalising: {
    help: '1 while a release is taking an exit.',
    value: (_, rollout) => (isFinalising(releaseOf(rollout)) ? 1 : undefined),
    labels: {
      exit: (_, rollout) => exitName(releaseOf(rollout)),
      step: ({ canaryStatus, blueGreenStatus }) => (canaryStatus ?? blueGreenStatus)?.finalisingStep,
    },
  },
  stalled: {
    help: '1 while the Stalled condition holds.',
    value: ({ conditions }) => (stalledReason(conditions) === undefined ? undefined : 1),
    labels: { reason: ({ conditions }) => stalledReason(conditions) },
  },
  waiting_since_timestamp_seconds: {
    help: 'When the present wait began.',
    value: ({ waitingFor }) => waitingFor && seconds(waitingFor.since),
    labels: {
      reason: ({ waitingFor }) => waitingFor?.reason,
      kind: ({ waitingFor }) => waitingFor?.resource.split('/')[0],
    },
  },
  last_release_duration_seconds: {
    help: 'How long the last release that ended took.',
    value: ({ history: [last] = [] }) => last && seconds(last.endedAt) - seconds(last.startedAt),
    labels: { outcome: ({ history }) => history?.[0]?.outcome },
  },
};

/** Read from status at each scrape, so every replica has them and they go with their Rollout. */
export function addRolloutGauges(factory: MetricFactory, rollouts: () => Rollout[]): void {
  for (const [name, { help, value, labels = {} }] of Object.entries(GAUGES)) {
    const seriesOf = (rollout: Rollout): [Record<string, string>, number][] => {
      const { status, metadata } = rollout;
      const reading = status && value(status, rollout);
      if (!status || reading === undefined) return [];
      const own = Object.fromEntries(
        Object.entries(labels).map(([label, read]) => [label, read(status, rollout) ?? '']),
      );
      return [[{ namespace: metadata.namespace ?? '', rollout: metadata.name, ...own }, reading]];
    };
    factory.gauge(`rollout_${name}`, help, ['namespace', 'rollout', ...Object.keys(labels)], () =>
      rollouts().flatMap(seriesOf),
    );
  }
}
