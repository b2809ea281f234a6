import { stepsOf, type Rollout } from '../../core/api/rollout.js';
import type { RolloutStatus } from '../../core/api/status.js';
import { subStatusOf } from '../../core/api/sub-status.js';
import type { MetricFactory } from './metric-factory.js';

interface RolloutGauge {
  help: string;
  /** Undefined for no series. */
  value: (status: RolloutStatus, rollout: Rollout) => number | undefined;
  labels?: Record<string, (status: RolloutStatus) => string | undefined>;
}

function seconds(timestamp: string): number {
  return Date.parse(timestamp) / 1000;
}

function stalledReason({ conditions }: RolloutStatus): string | undefined {
  return conditions?.find(({ type, status }) => type === 'Stalled' && status === 'True')?.reason;
}

const GAUGES: Record<string, RolloutGauge> = {
  phase: { help: '1 for the phase that the Rollout is in.', value: () => 1, labels: { phase: ({ phase }) => phase } },
  step: {
    help: 'The step of the running release, from 1; 0 if none runs.',
    value: ({ position }) => position?.step ?? 0,
  },
  steps: { help: 'The number of steps in the strategy.', value: (_, rollout) => stepsOf(rollout).length },
  canary_weight_percent: {
    help: "The canary's share of traffic, read back from the route.",
    value: ({ canaryWeight }) => canaryWeight,
  },
  canary_replicas: {
    help: 'Pods of the revision being released.',
    value: ({ position }, rollout) => (position ? subStatusOf(rollout)?.canaryReplicas : 0),
  },
  canary_ready_replicas: {
    help: 'Ready pods of the revision being released.',
    value: ({ position }, rollout) => (position ? subStatusOf(rollout)?.canaryReadyReplicas : 0),
  },
  finalising: {
    help: '1 while a release is taking an exit.',
    value: ({ position }) => (position?.exit && !position.ended ? 1 : undefined),
    labels: {
      exit: ({ position }) => position?.exit,
      step: ({ canaryStatus, blueGreenStatus }) => (canaryStatus ?? blueGreenStatus)?.finalisingStep,
    },
  },
  stalled: {
    help: '1 while the Stalled condition holds.',
    value: (status) => (stalledReason(status) === undefined ? undefined : 1),
    labels: { reason: stalledReason },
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
      const own = Object.fromEntries(Object.entries(labels).map(([label, read]) => [label, read(status) ?? '']));
      return [[{ namespace: metadata.namespace ?? '', rollout: metadata.name, ...own }, reading]];
    };
    factory.gauge(`rollout_${name}`, help, ['namespace', 'rollout', ...Object.keys(labels)], () =>
      rollouts().flatMap(seriesOf),
    );
  }
}
