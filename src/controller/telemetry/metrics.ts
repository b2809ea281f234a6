import { collectDefaultMetrics, type Counter, type Histogram, type Registry } from 'prom-client';
import type { Rollout } from '../../core/api/rollout.js';
import type { Exchange } from '../../kube/client.js';
import type { Review } from '../admission/server.js';
import { addCheckGauges } from './check-gauges.js';
import { ExternalMetrics } from './external-metrics.js';
import { MetricFactory, PREFIX } from './metric-factory.js';
import { ReleaseMetrics } from './release-metrics.js';
import { addRolloutGauges } from './rollout-gauges.js';

const SAMPLED_LAGS = ['min', 'max', 'mean', 'stddev', 'p50', 'p90', 'p99'];
const LATENCY_BUCKETS = [0.001, 0.005, 0.025, 0.1, 0.25, 1, 2.5, 10];

/** What the gauges read at each scrape. */
export interface GaugeSources {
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
  readonly #apiRequests: Counter;
  readonly #apiRequestDurations: Histogram;
  readonly #reviews: Counter;
  readonly #reviewDurations: Histogram;

  constructor(sources: GaugeSources) {
    const factory = new MetricFactory();
    const latency = (name: string, help: string, ...labels: string[]): Histogram =>
      factory.histogram(name, help, LATENCY_BUCKETS, labels);
    this.registry = factory.registry;
    this.releases = new ReleaseMetrics(factory);
    this.external = new ExternalMetrics(factory);
    addRolloutGauges(factory, sources.rollouts);
    addCheckGauges(factory, sources.rollouts);
    factory.gauge('leader', '1 in the replica that reconciles.', [], () => [[{}, Number(sources.leading())]]);
    factory.gauge('queue_depth', 'Rollouts waiting for a worker.', [], () => [[{}, sources.queueDepth()]]);
    // A gauge with no label always has a value. Until there is a certificate that would be 0, which reads as expired.
    factory.gauge(
      'certificate_expiry_timestamp_seconds',
      "When the webhook's certificate expires.",
      ['certificate'],
      () => {
        const expiry = sources.certificateExpiry();
        return expiry === undefined ? [] : [[{ certificate: 'webhook' }, expiry]];
      },
    );
    this.#reconciles = factory.counter('reconciles_total', 'Reconciles, by result.', ['result']);
    this.#reconcileDurations = latency('reconcile_duration_seconds', 'Time that a reconcile took.');
    this.#queueWaits = latency('queue_wait_seconds', 'Time that a Rollout waited for a worker.');
    this.#apiRequests = factory.counter('api_requests_total', 'Requests to the API server, watches excepted.', [
      'verb',
      'resource',
      'code',
    ]);
    this.#apiRequestDurations = latency('api_request_duration_seconds', 'Time that the API server took.', 'verb');
    this.#reviews = factory.counter('admission_requests_total', 'Admission reviews, by result.', ['webhook', 'result']);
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

  requested({ verb, resource, code, seconds }: Exchange): void {
    this.#apiRequests.inc({ verb, resource, code });
    this.#apiRequestDurations.observe({ verb }, seconds);
  }

  reviewed({ webhook, result, seconds }: Review): void {
    this.#reviews.inc({ webhook, result });
    this.#reviewDurations.observe({ webhook }, seconds);
  }
}
