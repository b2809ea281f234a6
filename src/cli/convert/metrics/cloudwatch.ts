import type { Conversion } from '../conversion.js';
import type { Field } from '../field.js';
import { bucketOf, FILL_IN, warnOfBuckets, type Measurement, type MetricSource } from './metric-source.js';

function measurementOf(conversion: Conversion, provider: Field, query: string): Measurement {
  const periods = [...query.matchAll(/"Period":\s{0,9}(\d{1,9})/g)].map(([, seconds]) => Number(seconds));
  const bucketSeconds = bucketOf(Math.max(0, ...periods));
  warnOfBuckets(conversion, provider, bucketSeconds);
  // Argo has no such field, but people write one.
  const region = provider.get('region').text() ?? FILL_IN;
  return { query, settings: { region, bucketSeconds }, examples: { region: 'us-east-1' } };
}

/** Argo spells the keys of AWS's own structure with a small first letter. */
function inAwsSpelling(field: Field): unknown {
  if (Array.isArray(field.value)) return field.items().map(inAwsSpelling);
  if (field.path.at(-1) === 'period') return field.integer();
  if (typeof field.value !== 'object') return typeof field.value === 'boolean' ? field.value : field.text();
  // A label's name comes before its value, as the matchers expect.
  const entries = field.entries().sort(([a], [b]) => a.localeCompare(b, 'en'));
  return Object.fromEntries(
    entries.map(([key, each]) => [key.charAt(0).toUpperCase() + key.slice(1), inAwsSpelling(each)]),
  );
}

export const CLOUDWATCH: MetricSource = {
  type: 'cloudwatch',
  matchers:
    /(?:"Name":\s{0,9}"|\b)(?<label>\w{1,99})(?:",\s{0,99}"Value":\s{0,9}"|\s{0,9}=\s{0,9}')(?<value>[^"']{0,300})["']/dg,
  fromArgo({ conversion, provider, member }) {
    if (member.some((key) => key !== '0' && key !== 'Values'))
      provider.refuse('gives several results, of which the condition picks one');
    provider.get('interval').take();
    return measurementOf(
      conversion,
      provider,
      JSON.stringify(provider.get('metricDataQueries').items().map(inAwsSpelling)),
    );
  },
  fromFlagger: ({ conversion, provider, query }) => measurementOf(conversion, provider, query.replace(/\n\s*/g, ' ')),
};
