import type { Counter } from 'prom-client';
import type { Answer } from '../../core/release/external-calls.js';
import type { MetricFactory } from './metric-factory.js';

const RESULTS = { value: 'data', counts: 'data', noData: 'no_data', sourceError: 'error' };

/** Counts what the leader asks of Prometheus, of hooks and of the receivers of notifications. */
export class ExternalMetrics {
  readonly #readings: Counter;
  readonly #calls: Counter;
  readonly #notifications: Counter;

  constructor(factory: MetricFactory) {
    this.#readings = factory.counter('check_readings_total', 'Readings of a check from Prometheus.', ['result']);
    this.#calls = factory.counter('hook_calls_total', 'Attempts to call a hook.', ['when', 'result']);
    this.#notifications = factory.counter('notifications_total', 'Notifications, delivered or dropped.', ['result']);
  }

  answered(answer: Answer): void {
    if (answer.kind === 'hook') this.#calls.inc({ when: answer.hook.when, result: answer.error ? 'error' : 'success' });
    if (answer.kind === 'measure')
      for (const { kind } of answer.readings) this.#readings.inc({ result: RESULTS[kind] });
  }

  notified(result: 'delivered' | 'dropped'): void {
    this.#notifications.inc({ result });
  }
}
