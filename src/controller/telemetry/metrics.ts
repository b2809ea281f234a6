import { collectDefaultMetrics, type Counter, type Histogram, type Registry } from 'prom-client';
import type { Rollout } from '../../core/api/rollout.js';
import type { Exchange } from '../../kube/client.js';
import type { Review } from '../admission/server.js';
import { addCheckGauges } from './check-gauges.js';
import { ExternalMetrics } from './external-metrics.js';
import { Instruments, PREFIX } from './instruments.js';
import { ReleaseMetrics } from './release-metrics.js';
import { addRolloutGauges } from './rollout-gauges.js';

const SAMPLED_LAGS = ['min', 'max', 'mean', 'stddev', 'p50', 'p90', 'p99'];
const LATENCY_BUCKETS = [0.001, 0.005, 0.025, 0.1, 0.25, 1, 2.5, 10];

/** What is read at each scrape. */
export interface Readings {
  rollouts: () => Rollout[];
  leading: () => boolean;
  queueDepth: () => number;
  certificateExpiry: () => number | undefined;
}

/** Every metric of one controller process. */
export class Metrics {
  readonly registry: Registry;
  readonly releases: ReleaseMetrics;
  readonly external: ExternalMetrics;
  readonly #reconciles: Counter;
  readonly #reconcileDurations: Histogram;
  readonly #queueWaits: Histogram;
  readonly #exchanges: Counter;
  readonly #exchangeDurations: Histogram;
  readonly #reviews: Counter;
  readonly #reviewDurations: Histogram;

  constructor(readings: Readings) {
    const make = new Instruments();
    const latency = (name: string, help: string, ...labels: string[]): Histogram =>
      make.histogram(name, help, LATENCY_BUCKETS, labels);
    this.registry = make.registry;
    this.releases = new ReleaseMetrics(make);
    this.external = new ExternalMetrics(make);
    addRolloutGauges(make, readings.rollouts);
    addCheckGauges(make, readings.rollouts);
    make.gauge('leader', '1 in the replica that reconciles.', [], () => [[{}, Number(readings.leading())]]);
    make.gauge('queue_depth', 'Rollouts waiting for a worker.', [], () => [[{}, readings.queueDepth()]]);
    // Without a label it would read 0, and so long expired, until there is a certificate.
    make.gauge(
      'certificate_expiry_timestamp_seconds',
      "When the webhook's certificate expires.",
      ['certificate'],
      () => {
        const expiry = readings.certificateExpiry();
        return expiry === undefined ? [] : [[{ certificate: 'webhook' }, expiry]];
      },
    );
    this.#reconciles = make.counter('reconciles_total', 'Reconciles, by result.', ['result']);
    this.#reconcileDurations = latency('reconcile_duration_seconds', 'Time that a reconcile took.');
    this.#queueWaits = latency('queue_wait_seconds', 'Time that a Rollout waited for a worker.');
    this.#exchanges = make.counter('api_requests_total', 'Requests to the API server, watches excepted.', [
      'verb',
      'resource',
      'code',
    ]);
    this.#exchangeDurations = latency('api_request_duration_seconds', 'Time that the API server took.', 'verb');
    this.#reviews = make.counter('admission_requests_total', 'Admission reviews, by result.', ['webhook', 'result']);
    this.#reviewDurations = latency('admission_duration_seconds', 'Time that a review took.', 'webhook');
    // Sampling the event loop every 10 ms would be most of an idle controller's CPU. Its lag is still read at each scrape.
    collectDefaultMetrics({ register: this.registry, prefix: PREFIX, eventLoopMonitoringPrecision: 60_000 });
    for (const name of SAMPLED_LAGS) this.registry.removeSingleMetric(`${PREFIX}nodejs_eventloop_lag_${name}_seconds`);
  }

  reconciled(result: 'success' | 'error', seconds: number, waitedSeconds: number): void {
    this.#reconciles.inc({ result });
    this.#reconcileDurations.observe(seconds);
    this.#queueWaits.observe(waitedSeconds);
  }

  exchanged({ verb, resource, code, seconds }: Exchange): void {
    this.#exchanges.inc({ verb, resource, code });
    this.#exchangeDurations.observe({ verb }, seconds);
  }

  reviewed({ webhook, result, seconds }: Review): void {
    this.#reviews.inc({ webhook, result });
    this.#reviewDurations.observe({ webhook }, seconds);
  }
}
