import type { Field } from '../field.js';
import { secretKey, warnOfBuckets, type MetricSource } from './metric-source.js';

/** The others add up the points of a window, so their unit is not that of a point. */
const AGGREGATORS = ['last', 'avg', 'mean', 'min', 'max'];

const MAX_FORMULA_LENGTH = 500;

/** Version 1 of the API, which Sluice calls, takes the arithmetic in the query's text. */
function argoQuery(provider: Field): string {
  const queries = new Map(Object.entries(provider.get('queries').labels() ?? {}));
  const formula = provider.get('formula').text();
  if ((formula?.length ?? 0) > MAX_FORMULA_LENGTH)
    provider.get('formula').refuse(`is longer than ${MAX_FORMULA_LENGTH} characters`);
  if (formula) return formula.replace(/'[^']{0,99}'|\w+/g, (word) => queries.get(word)?.trim() ?? word);
  if (queries.size > 1) provider.get('formula').refuse('is required for several queries');
  return [...queries.values()][0] ?? provider.get('query').requiredText();
}

export const DATADOG: MetricSource = {
  type: 'datadog',
  matchers: /(?<![\w.])(?<label>[\w.]{1,99}):(?<value>(?:\{\{\w{1,20}\}\}|[\w.*/-]){1,200})(?=[\s,)}])/dg,
  fromArgo({ conversion, provider }) {
    const aggregator = provider.get('aggregator');
    if (!AGGREGATORS.includes(aggregator.text() ?? 'last'))
      aggregator.refuse('has no equivalent, since Sluice judges each point');
    for (const key of ['apiVersion', 'interval', 'requestTimeout']) provider.get(key).take();
    provider.get('secretRef', 'namespaced').flag();
    warnOfBuckets(conversion, provider, 60);
    conversion.note(provider, 'if the Secret has an address other than api.datadoghq.com, give the source that url');
    const secret = provider.get('secretRef', 'name').text() ?? 'datadog';
    const settings = { apiKey: secretKey(secret, 'api-key'), applicationKey: secretKey(secret, 'app-key') };
    return { settings, query: argoQuery(provider) };
  },
  fromFlagger({ conversion, provider, query }) {
    warnOfBuckets(conversion, provider, 60);
    const secret = provider.get('secretRef', 'name').requiredText();
    const settings = {
      url: provider.get('address').text(),
      apiKey: secretKey(secret, 'datadog_api_key'),
      applicationKey: secretKey(secret, 'datadog_application_key'),
    };
    return { settings, query };
  },
};
