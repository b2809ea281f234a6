import type { Conversion } from '../conversion.js';
import type { Field } from '../field.js';
import {
  bucketOf,
  FILL_IN,
  secretKey,
  warnOfBuckets,
  type Credential,
  type Measurement,
  type MetricSource,
} from './metric-source.js';

const SINCE = /\bSINCE\s{1,9}(\d{1,6})\s{1,9}(second|minute|hour)s?\s{1,9}ago\b/i;
const SECONDS: Record<string, number> = { second: 1, minute: 60, hour: 3600 };

function measurementOf(
  conversion: Conversion,
  provider: Field,
  query: string,
  windowSeconds: number,
  apiKey: Credential,
): Measurement {
  const bucketSeconds = bucketOf(windowSeconds);
  warnOfBuckets(conversion, provider, bucketSeconds);
  conversion.note(provider, 'for an account in the EU, give the source the url https://api.eu.newrelic.com/graphql');
  return { query, settings: { accountId: FILL_IN, apiKey, bucketSeconds }, examples: { accountId: 1 } };
}

export const NEW_RELIC: MetricSource = {
  type: 'newrelic',
  matchers: /(?<![\w.])(?<label>[\w.]{1,99})`?\s{0,9}(?:=|!=|LIKE)\s{0,9}'(?<value>[^']{0,300})'/dgi,
  fromArgo({ conversion, provider }) {
    provider.get('timeout').take();
    const query = provider.get('query').requiredText();
    const [, amount = 1, unit = 'minute'] = SINCE.exec(query) ?? [];
    const key = secretKey(provider.get('profile').text() ?? 'newrelic', 'personal-api-key');
    return measurementOf(
      conversion,
      provider,
      query.replace(SINCE, ''),
      Number(amount) * (SECONDS[unit.toLowerCase()] ?? 1),
      key,
    );
  },
  fromFlagger({ conversion, provider, query, windowSeconds }) {
    const insights = "Sluice asks NerdGraph, which takes a user key and not Insights' query key";
    conversion.leaveOut(provider, { secretRef: insights, address: insights });
    return measurementOf(conversion, provider, query, windowSeconds, secretKey(FILL_IN, FILL_IN));
  },
};
