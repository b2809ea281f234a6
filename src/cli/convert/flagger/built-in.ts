/** Flagger's two built-in metrics for one provider, as a MetricTemplate would have them. */
export interface BuiltInQueries {
  /** The percentage of answers that are no 5xx. */
  'request-success-rate': string;
  /** In milliseconds. */
  'request-duration': string;
}

export function rateOf(metric: string, labels: string): string {
  return `rate(${metric}{${labels}}[{{interval}}])`;
}

export function successRate(counter: string, labels: string, status: string): string {
  return `100 * sum(${rateOf(counter, `${labels},${status}!~"5.*"`)})\n/ sum(${rateOf(counter, labels)})`;
}

export function percentile99(histogram: string, labels: string, unit: 'seconds' | 'milliseconds'): string {
  const quantile = `histogram_quantile(0.99, sum by (le) (${rateOf(`${histogram}_bucket`, labels)}))`;
  return unit === 'seconds' ? `1000 * ${quantile}` : quantile;
}

const PODS = 'kubernetes_namespace="{{namespace}}",kubernetes_pod_name=~"{{target}}-[0-9a-zA-Z]+-[0-9a-zA-Z]+"';

/** Where Flagger knows no proxy's metrics, it reads the pods' own. */
export const OF_PODS: BuiltInQueries = {
  'request-success-rate': successRate('http_request_duration_seconds_count', PODS, 'status'),
  'request-duration': percentile99('http_request_duration_seconds', PODS, 'seconds'),
};
