import { PROMQL, type Sources } from '../../../core/analysis/source.js';
import type { PrometheusOptions } from '../prometheus.js';

export function loadSources({ prometheusUrl, prometheusMinDelaySeconds }: PrometheusOptions): Sources {
  return {
    find: () =>
      prometheusUrl
        ? { language: PROMQL, delaySeconds: prometheusMinDelaySeconds }
        : 'the controller has no --prometheus-url',
  };
}
