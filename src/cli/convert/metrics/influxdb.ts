import type { Conversion } from '../conversion.js';
import { secondsIn, type Field } from '../field.js';
import {
  bucketOf,
  FILL_IN,
  secretKey,
  warnOfBuckets,
  type Credential,
  type Measurement,
  type MetricSource,
} from './metric-source.js';

const RANGE = /\brange\(\s{0,9}start:\s{0,9}-(\w{1,20})\s{0,9}\)/g;

function measurementOf(
  conversion: Conversion,
  provider: Field,
  query: string,
  url: string,
  token: Credential,
): Measurement {
  const windows = new Set([...query.matchAll(RANGE)].map(([, duration = '']) => secondsIn(duration)));
  const [window] = windows;
  if (window === undefined || windows.size > 1)
    provider.refuse('needs a query with one window, such as range(start: -5m)');
  const bucketSeconds = bucketOf(window);
  warnOfBuckets(conversion, provider, bucketSeconds);
  return {
    query: query.replace(RANGE, 'range(start: v.timeRangeStart, stop: v.timeRangeStop)'),
    settings: { url, organization: FILL_IN, token, bucketSeconds },
    examples: { url: 'http://influxdb' },
  };
}

export const INFLUXDB: MetricSource = {
  type: 'influxdb',
  matchers: /\br(?:\.|\[")(?<label>\w{1,99})(?:"\])?\s{0,9}[=!]=\s{0,9}"(?<value>[^"]{0,300})"/dg,
  fromArgo({ conversion, provider }) {
    const token = secretKey(provider.get('profile').text() ?? 'influxdb', 'authToken');
    return measurementOf(conversion, provider, provider.get('query').requiredText(), FILL_IN, token);
  },
  fromFlagger({ conversion, provider, query }) {
    const token = secretKey(provider.get('secretRef', 'name').requiredText(), 'token');
    return measurementOf(conversion, provider, query, provider.get('address').requiredText(), token);
  },
};
