import type { Field } from '../field.js';
import { basicAuthIn } from './credentials.js';
import { bucketOf, warnOfBuckets, type MetricSource } from './metric-source.js';

/** Both rivals take the parameters of a request, and Sluice the target alone. */
function targetOf(provider: Field, query: string): string {
  if (query.includes('&')) provider.refuse('has a query with more parameters than one target');
  return query.replace(/\n\s*/g, '').replace(/^target=/, '');
}

export const GRAPHITE: MetricSource = {
  type: 'graphite',
  fromArgo({ conversion, provider }) {
    warnOfBuckets(conversion, provider, 60);
    const query = targetOf(provider, provider.get('query').requiredText().trim());
    return { query, settings: { url: provider.get('address').requiredText() } };
  },
  fromFlagger({ conversion, provider, query, windowSeconds }) {
    const [bucketSeconds, secret] = [bucketOf(windowSeconds), provider.get('secretRef', 'name').text()];
    warnOfBuckets(conversion, provider, bucketSeconds);
    const settings = {
      url: provider.get('address').requiredText(),
      bucketSeconds,
      basicAuth: secret && basicAuthIn(secret),
    };
    return { query: targetOf(provider, query), settings };
  },
};
