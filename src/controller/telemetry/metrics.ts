import { collectDefaultMetrics, type Histogram } from 'prom-client';
import type { Rollout } from '../../core/api/rollout.js';
import type { Report } from '../../core/effects/report.js';
import type { Reporter } from '../../core/reconcile/ports.js';
import type { Answer } from '../../core/release/external-calls.js';
import type { Exchange } from '../../kube/client.js';
import type { Review } from '../admission/server.js';
import { MetricFactory, PREFIX } from './metric-factory.js';
import { addReleaseMetrics } from './release-metrics.js';
import { addRolloutGauges } from './rollout-gauges.js';

const SAMPLED_LAGS = ['min', 'max', 'mean', 'stddev', 'p50', 'p90', 'p99'];
const LATENCY_BUCKETS = [0.001, 0.005, 0.025, 0.1, 0.25, 1, 2.5, 10];
const READING_RESULTS = { value: 'data', counts: 'data', noData: 'no_data', sourceError: 'error' };

/** What the gauges read at each scrape. */
export interface GaugeSources {
  rollouts: () => Rollout[];
  leading: () => boolean;
  queueDepth: () => number;
  certificateExpiry: () => number | undefined;
}

/** Every metric of one controller process. */
export class Metrics extends MetricFactory {
  readonly #ofReleases: Reporter = addReleaseMetrics(this);
  readonly #readings = this.counter('check_readings_total', 'Readings of a check from its source.', 'result');
  readonly #calls = this.counter('hook_calls_total', 'Attempts to call a hook.', 'when', 'result');
  readonly #notifications = this.counter('notifications_total', 'Notifications, delivered or dropped.', 'result');
  readonly #reconciles = this.counter('reconciles_total', 'Reconciles, by result.', 'result');
  readonly #reconcileDurations = this.#latency('reconcile_duration_seconds', 'Time that a reconcile took.');
  readonly #queueWaits = this.#latency('queue_wait_seconds', 'Time that a Rollout waited for a worker.');
  readonly #apiRequests = this.counter(
    'api_requests_total',
    'Requests to the API server, watches excepted.',
    'verb',
    'resource',
    'code',
  );
  readonly #apiDurations = this.#latency('api_request_duration_seconds', 'Time that the API server took.', 'verb');
  readonly #reviews = this.counter('admission_requests_total', 'Admission reviews, by result.', 'webhook', 'result');
  readonly #reviewDurations = this.#latency('admission_duration_seconds', 'Time that a review took.', 'webhook');

  constructor({ rollouts, leading, queueDepth, certificateExpiry }: GaugeSources) {
    super();
    addRolloutGauges(this, rollouts);
    this.gauge('leader', '1 in the replica that reconciles.', [], () => [[Number(leading())]]);
    this.gauge('queue_depth', 'Rollouts waiting for a worker.', [], () => [[queueDepth()]]);
    // A gauge with no label always has a value. Until there is a certificate that would be 0, which reads as expired.
    this.gauge(
      'certificate_expiry_timestamp_seconds',
      "When the webhook's certificate expires.",
      ['certificate'],
      () => [[certificateExpiry(), 'webhook']],
    );
    // Sampling the event loop every 10 ms would be most of an idle controller's CPU. Its lag is still read at each scrape.
    collectDefaultMetrics({ register: this.registry, prefix: PREFIX, eventLoopMonitoringPrecision: 60_000 });
    for (const name of SAMPLED_LAGS) this.registry.removeSingleMetric(`${PREFIX}nodejs_eventloop_lag_${name}_seconds`);
  }

  reported(rollout: Rollout, report: Report): void {
    if (report.kind === 'job') this.#calls.inc({ when: report.when, result: report.failed ? 'error' : 'success' });
    this.#ofReleases(rollout, report);
  }

  reconciled(result: 'success' | 'error', seconds: number, waitedSeconds: number): void {
    this.#reconciles.inc({ result });
    this.#reconcileDurations.observe(seconds);
    this.#queueWaits.observe(waitedSeconds);
  }

  requested({ verb, resource, code, seconds }: Exchange): void {
    this.#apiRequests.inc({ verb, resource, code });
    this.#apiDurations.observe({ verb }, seconds);
  }

  reviewed({ webhook, result, seconds }: Review): void {
    this.#reviews.inc({ webhook, result });
    this.#reviewDurations.observe({ webhook }, seconds);
  }

  answered(answer: Answer): void {
    if (answer.kind === 'hook') this.#calls.inc({ when: answer.hook.when, result: answer.error ? 'error' : 'success' });
    if (answer.kind === 'measure')
      for (const { kind } of answer.readings) this.#readings.inc({ result: READING_RESULTS[kind] });
  }

  notified(result: 'delivered' | 'dropped'): void {
    this.#notifications.inc({ result });
  }

  #latency(name: string, help: string, ...labelNames: string[]): Histogram {
    return this.histogram(name, help, LATENCY_BUCKETS, ...labelNames);
  }
}
