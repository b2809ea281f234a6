import { CLOUDWATCH } from './cloudwatch.js';
import { DATADOG } from './datadog.js';
import { GRAPHITE } from './graphite.js';
import { INFLUXDB } from './influxdb.js';
import type { MetricSource } from './metric-source.js';
import { NEW_RELIC } from './newrelic.js';
import { PROMETHEUS } from './prometheus.js';
import { WEB } from './web.js';

/** By Flagger's `provider.type`, which is the key of Argo's `provider` in lower case. */
export const METRIC_SOURCES: ReadonlyMap<string, MetricSource> = new Map(
  Object.entries({
    prometheus: PROMETHEUS,
    datadog: DATADOG,
    cloudwatch: CLOUDWATCH,
    newrelic: NEW_RELIC,
    influxdb: INFLUXDB,
    graphite: GRAPHITE,
    web: WEB,
  }),
);
