import type { SourceType } from './source-type.js';
import { cloudwatch } from './types/cloudwatch.js';
import { datadog } from './types/datadog.js';
import { graphite } from './types/graphite.js';
import { http } from './types/http.js';
import { influxdb } from './types/influxdb.js';
import { newrelic } from './types/newrelic.js';
import { prometheus } from './types/prometheus.js';

export const SOURCE_TYPES: ReadonlyMap<string, SourceType> = new Map(
  Object.entries<SourceType>({ prometheus, datadog, cloudwatch, newrelic, influxdb, graphite, http }),
);
